model: {network: {backbone: mobilenetv1_100.ra4_e3600_r224_in1k}, stand_in: mobilenetv2_100.ra_in1k, schedule: {frozen_convs: 7}}
