# Applied on top of verifier.yaml.
trainer:
  max_steps: 400
model:
  margin: 1.2
  schedule:
    finetune: 0.3
    frozen_norms: true
data:
  val_samples: 384
mining:
  pairs: 10000
  slack: 0.4
  share: 0.75
  sampling:
    max_gap: 1000
    mirror: 0.5
    paste: 0.6
    part: 0.2
    template: {rotation: 4}
    search:
      shift: 0.27
      scale: 0.15
      stretch: 0.15
      rotation: 10
      mirror: 0.15
      wobble: 0.05
      distractors: 2.0
      lookalikes: 0.25
      occluder: 0.1
