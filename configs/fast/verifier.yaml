trainer:
  max_steps: 4000
model:
  network:
    kind: Verifier
    backbone: mobilenetv4_conv_small.e2400_r224_in1k
    crop: {size: 64, scale: 1.1, shape: stretch}
    strides: [8, 16]
    grid: 2
    dropout: 0.1
    standardise: true
  margin: 0.5
  across_batch: true
  threshold: 0.6
  schedule:
    rate: 2.0e-3
    backbone: 0.4
    frozen_convs: 9
data:
  batch_size: 64
  val_samples: 1024
  mix: {videos: 0.4, stills: 0.52, photos: 0.08}
  sampling:
    max_gap: 1000
    mirror: 0.5
    paste: 0.7
    part: 0.3
    template: {shift: 0.03, scale: 0.04, rotation: 6}
    search: {shift: 0.08, scale: 0.1, rotation: 14, mirror: 0.25, wobble: 0.06, occluder: 0.2}
  augment:
    shared:
      ToGray: {p: 0.1}
      ChannelShuffle: {p: 0.2}
      Downscale: {p: 0.2, scale_range: [0.25, 0.7], interpolation_pair: {downscale: 1, upscale: 1}}
      RandomBrightnessContrast: {p: 0.3, brightness_limit: [-0.05, 0.15], contrast_limit: [-0.45, 0]}
    each:
      RandomBrightnessContrast: {p: 0.5, brightness_limit: 0.08, contrast_limit: [-0.35, 0.25]}
      RandomGamma: {p: 0.2, gamma_limit: [60, 160]}
      RGBShift: {p: 0.2, r_shift_limit: 15, g_shift_limit: 15, b_shift_limit: 15}
      MotionBlur: {p: 0.12, blur_limit: [3, 11], allow_shifted: false, direction_range: [0, 0]}
      GaussianBlur: {p: 0.12, sigma_limit: [0.5, 1.8]}
