model: {network: {backbone: resnet101.a1_in1k}, schedule: {frozen_convs: 11}}
