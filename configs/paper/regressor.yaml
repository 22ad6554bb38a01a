trainer:
  max_steps: 500000
model:
  network:
    kind: SiameseRPN
    backbone: mobilenetv1_100.ra4_e3600_r224_in1k
    template: {size: 128, scale: 1.2727272727272727, shape: stretch, fill: 128}  # 1 + 2 * 36 / 264
    search: {size: 300, scale: 4, shape: stretch, fill: 128}
  stand_in: mobilenetv2_100.ra_in1k
  schedule:
    optimiser: sgd
    rate: 1.0e-3
    final: 0.1
    decay: step
    warmup: 0
    weight_decay: 4.0e-5
    frozen_norms: true
data:
  batch_size: 32
  val_samples: 128
  mix: {videos: 0.5, stills: 0.5, photos: 0}
  sampling:
    max_gap: 1000000
    mirror: 0.5
    negative: 0.25
    nearby: 0
    other_kind: true
    search: {scale: 0.1155, scale_limit: 3, laplace: 0.2}  # 2 to the power of N(0, 1/6)
  augment:
    still_template:
      Downscale: {p: 0.5, scale_range: [0.39, 0.77], interpolation_pair: {downscale: 1, upscale: 1}}
      Erasing: {p: 0.5, scale: [0.02, 0.4], ratio: [0.3, 3.3], fill: 128}
    still_search:
      Downscale: {p: 0.5, scale_range: [0.17, 0.33], interpolation_pair: {downscale: 1, upscale: 1}}
