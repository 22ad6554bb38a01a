trainer:
  max_steps: 299250  # 50 epochs of 53,200 pairs, less the tenth that validates.
model:
  network:
    kind: AlexSiamFC
    template: {size: 127}
    search: {size: 255, scale: 2.0078740157480315}  # 255 / 127
  schedule:
    optimiser: sgd
    rate: 1.0e-2
    final: 1.0e-3
    decay: geometric
    epochs: 50
    warmup: 0
    weight_decay: 5.0e-4
data:
  batch_size: 8
  val_samples: 128
  mix: {videos: 1, stills: 0, photos: 0}
  sampling:
    max_gap: 100
    colour_offset: 0.01
    template: {squeeze: 0.05, shift: 0.0314}  # 4 pixels
    search: {squeeze: 0.05, shift: 0.0167}
