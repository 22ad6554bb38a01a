trainer:
  max_steps: 37500  # 20 epochs of 60,000 pairs.
model:
  network:
    kind: WindowClassifier
    backbone: mobilenetv1_100.ra4_e3600_r224_in1k
    template: {size: 140, scale: 1.3, shape: stretch}
    search: {size: 256, scale: 2.4, shape: square}
  stand_in: mobilenetv2_100.ra_in1k
  schedule:
    optimiser: sgd
    rate: 1.0e-3
    final: 1
    warmup: 0
    weight_decay: 0
data:
  batch_size: 32
  val_samples: 64
  mix: {videos: 0.5, stills: 0.5, photos: 0, min_side: 30, min_still_side: 30, max_extent: 0.7}
  sampling:
    max_gap: 1000000
    negative: 0.5
    painted: 0.3333
    nearby: 0.5
    search: {widen: 1, shift: 0.25}
