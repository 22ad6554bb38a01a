# pytorch_lightning==2.6.6
seed_everything: 0
trainer:
  accelerator: auto
  strategy: auto
  devices: 1
  num_nodes: 1
  precision: 32-true
  logger: null
  callbacks: null
  fast_dev_run: false
  max_epochs: 1
  min_epochs: null
  max_steps: 1
  min_steps: null
  max_time: null
  limit_train_batches: null
  limit_val_batches: null
  limit_test_batches: null
  limit_predict_batches: null
  overfit_batches: 0.0
  val_check_interval: null
  check_val_every_n_epoch: 1
  num_sanity_val_steps: -1
  log_every_n_steps: 10
  enable_checkpointing: false
  enable_progress_bar: null
  enable_model_summary: false
  accumulate_grad_batches: 1
  gradient_clip_val: null
  gradient_clip_algorithm: null
  deterministic: null
  benchmark: null
  inference_mode: true
  use_distributed_sampler: false
  profiler: null
  detect_anomaly: false
  barebones: false
  plugins: null
  sync_batchnorm: false
  reload_dataloaders_every_n_epochs: 0
  default_root_dir: null
  enable_autolog_hparams: true
  model_registry: null
model:
  network:
    kind: FastSiamFC
    backbone: test_efficientnet
    template:
      size: 96
    search:
      size: 192
      scale: 2.0
    channels: 4
  schedule:
    optimiser: adamw
    rate: 0.003
    final: 0.01
    decay: cosine
    epochs: null
    warmup: 0.03
    weight_decay: 0.05
    backbone: 0.25
    finetune: 0.1
    frozen_convs: 9
    frozen_norms: false
  stand_in: null
data:
  mix:
    videos: 0.35
    stills: 0.55
    photos: 0.1
    weights: {}
    min_side: 4.0
    min_still_side: 16.0
    max_extent: null
  sampling:
    max_gap: 300
    mirror: 0.5
    paste: 0.55
    part: 0.3
    negative: 0.0
    nearby: 0.5
    painted: 0.0
    first_frame: false
    by_class: false
    other_kind: false
    colour_offset: 0.0
    template:
      shift: 0.0
      scale: 0.08
      scale_limit: 2.5
      widen: 0.0
      squeeze: 0.0
      laplace: 0.0
      stretch: 0.0
      rotation: 5.0
      tumble: 0.0
      mirror: 0.0
      wobble: 0.0
      distractors: 0.3
      lookalikes: 0.0
      occluder: 0.0
    search:
      shift: 0.25
      scale: 0.15
      scale_limit: 2.5
      widen: 0.0
      squeeze: 0.0
      laplace: 0.0
      stretch: 0.15
      rotation: 12.0
      tumble: 0.0
      mirror: 0.05
      wobble: 0.04
      distractors: 1.5
      lookalikes: 0.25
      occluder: 0.25
  augment:
    shared:
      ToGray:
        p: 0.1
      ChannelShuffle:
        p: 0.2
      Downscale:
        p: 0.2
        scale_range:
        - 0.25
        - 0.7
        interpolation_pair:
          downscale: 1
          upscale: 1
      RandomBrightnessContrast:
        p: 0.3
        brightness_limit:
        - -0.05
        - 0.15
        contrast_limit:
        - -0.45
        - 0
    each:
      RandomBrightnessContrast:
        p: 0.5
        brightness_limit: 0.08
        contrast_limit:
        - -0.35
        - 0.25
      RandomGamma:
        p: 0.2
        gamma_limit:
        - 60
        - 160
      RGBShift:
        p: 0.2
        r_shift_limit: 15
        g_shift_limit: 15
        b_shift_limit: 15
      MotionBlur:
        p: 0.12
        blur_limit:
        - 3
        - 13
        allow_shifted: false
        direction_range:
        - 0
        - 0
      GaussianBlur:
        p: 0.12
        sigma_limit:
        - 0.5
        - 1.8
    still_template: {}
    still_search: {}
  batch_size: 2
  val_samples: 2
  workers: 0
mining:
  pairs: 60000
  threshold: null
  share: 0.5
  sampling:
    max_gap: 100
    mirror: 0.0
    paste: 0.0
    part: 0.0
    negative: 0.0
    nearby: 0.5
    painted: 0.0
    first_frame: false
    by_class: false
    other_kind: false
    colour_offset: 0.0
    template:
      shift: 0.0
      scale: 0.0
      scale_limit: 2.5
      widen: 0.0
      squeeze: 0.0
      laplace: 0.0
      stretch: 0.0
      rotation: 0.0
      tumble: 0.0
      mirror: 0.0
      wobble: 0.0
      distractors: 0.0
      lookalikes: 0.0
      occluder: 0.0
    search:
      shift: 0.0
      scale: 0.0
      scale_limit: 2.5
      widen: 0.0
      squeeze: 0.0
      laplace: 0.0
      stretch: 0.0
      rotation: 0.0
      tumble: 0.0
      mirror: 0.0
      wobble: 0.0
      distractors: 0.0
      lookalikes: 0.0
      occluder: 0.0
