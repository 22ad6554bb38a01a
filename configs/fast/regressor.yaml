trainer:
  max_steps: 20000
model:
  network:
    kind: AnchorFreeRegressor
    backbone: mobilenetv4_conv_small.e2400_r224_in1k
    template: {size: 112}
    search: {size: 224, scale: 2.0}
  schedule:
    rate: 3.0e-3
    backbone: 0.25
    frozen_convs: 9  # Through the block that reaches stride 16: most of the cost, least of the gain.
data:
  sampling:
    max_gap: 500
    mirror: 0.5
    paste: 0.6
    part: 0.35
    negative: 0.12
    nearby: 0.3
    template: {shift: 0.02, scale: 0.05, rotation: 6, wobble: 0.02, distractors: 0.3}
    search:
      shift: 0.27
      scale: 0.2
      stretch: 0.2
      rotation: 14
      tumble: 0.15
      mirror: 0.08
      wobble: 0.05
      distractors: 1.5
      lookalikes: 0.25
      occluder: 0.25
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
      MotionBlur: {p: 0.12, blur_limit: [3, 15], allow_shifted: false, direction_range: [0, 0]}
      GaussianBlur: {p: 0.12, sigma_limit: [0.5, 1.8]}
