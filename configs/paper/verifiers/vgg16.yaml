model: {network: {backbone: vgg16.tv_in1k}, schedule: {frozen_convs: 4}}
