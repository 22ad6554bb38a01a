trainer:
  max_steps: 65625  # 70 epochs of 60,000 triplets.
model:
  network:
    kind: Verifier
    backbone: resnet50.a1_in1k
    crop: {size: 128, shape: stretch}
    strides: [8, 16, 32]
  margin: 0.2
  threshold: 0.65
  schedule:
    optimiser: sgd
    rate: 1.0e-2
    final: 3.162e-4  # A tenth every 20 epochs.
    decay: geometric
    warmup: 0
    weight_decay: 5.0e-4
    frozen_convs: 11  # The stem and the first stage.
    frozen_norms: true
data:
  batch_size: 64
  val_samples: 256
  mix: {videos: 0.5, stills: 0.5, photos: 0, min_side: 5, min_still_side: 5}
  sampling:
    max_gap: 1000000
    first_frame: true
    by_class: true
    nearby: 0
