model: {network: {backbone: resnet50.a1_in1k}, schedule: {frozen_convs: 11}}
