# Applied on top of verifier.yaml. The paper gives no recipe for the cascade; this one is ours.
trainer:
  max_steps: 9375  # 10 epochs of 60,000 triplets.
model:
  schedule:
    final: 0.1
    finetune: 0.1
data:
  val_samples: 64
mining:
  pairs: 60000
  threshold: 0.65
  sampling:
    max_gap: 1000000
    first_frame: true
    negative: 0.25
    nearby: 1
    search: {scale: 0.1155, scale_limit: 3, laplace: 0.2}  # 2 to the power of N(0, 1/6)
