# Azure's GPU sizes as of August 2026, without the prefix `Standard_`.
# `capability` is the CUDA compute capability. `memory_gib` is that of one GPU, and is given only where KAITO 0.12.0
# can size a model. The number after a size is how many GPUs it has; 0 stands for a part of one, or for not known.
- {gpu: A10, capability: 8.6, memory_gib: 24, sizes: {NV36ads_A10_v5: 1, NV72ads_A10_v5: 2}}
- {gpu: A100, capability: 8.0, memory_gib: 80, sizes: {NC24ads_A100_v4: 1, NC48ads_A100_v4: 2, NC96ads_A100_v4: 4, ND96amsr_A100_v4: 8}}
- {gpu: H100, capability: 9.0, memory_gib: 94, sizes: {NC40ads_H100_v5: 1, NC80adis_H100_v5: 2, NCC40ads_H100_v5: 1}}
- {gpu: H100, capability: 9.0, memory_gib: 80, sizes: {ND96isr_H100_v5: 8}}
- {gpu: H200, capability: 9.0, memory_gib: 141, sizes: {ND96isr_H200_v5: 8}}
- gpu: A10
  capability: 8.6
  sizes: {NV6ads_A10_v5: 0, NV12ads_A10_v5: 0, NV18ads_A10_v5: 0, NV36adms_A10_v5: 1, NC8ads_A10_v4: 0, NC16ads_A10_v4: 0, NC32ads_A10_v4: 0}
- {gpu: A100, capability: 8.0, sizes: {ND96asr_v4: 8}}
- {gpu: GB200, capability: 10.0, sizes: {ND128isr_NDR_GB200_v6: 4}}
- {gpu: GB300, capability: 10.3, sizes: {ND128isr_GB300_v6: 4}}
- gpu: RTX PRO 6000
  capability: 12.0
  sizes:
    NC24lds_xl_RTXPRO6000BSE_v6: 0
    NC36ds_xl_RTXPRO6000BSE_v6: 0
    NC36lds_xl_RTXPRO6000BSE_v6: 0
    NC72ds_xl_RTXPRO6000BSE_v6: 0
    NC72lds_xl_RTXPRO6000BSE_v6: 0
    NC144ds_xl_RTXPRO6000BSE_v6: 0
    NC144lds_xl_RTXPRO6000BSE_v6: 0
    NC288ds_xl_RTXPRO6000BSE_v6: 0
    NC288lds_xl_RTXPRO6000BSE_v6: 0
- {gpu: T4, capability: 7.5, sizes: {NC4as_T4_v3: 1, NC8as_T4_v3: 1, NC16as_T4_v3: 1, NC64as_T4_v3: 4}}
- {gpu: V100, capability: 7.0, sizes: {NC6s_v3: 1, NC12s_v3: 2, NC24s_v3: 4, NC24rs_v3: 4, ND40rs_v2: 8}}
- {gpu: M60, capability: 5.2, sizes: {NV6s_v2: 1, NV12s_v2: 2, NV24s_v2: 4, NV12s_v3: 1, NV24s_v3: 2, NV48s_v3: 4}}
- {gpu: MI25, sizes: {NV4as_v4: 0, NV8as_v4: 0, NV16as_v4: 0, NV32as_v4: 1}}
- {gpu: MI300X, sizes: {ND96is_MI300X_v5: 8, ND96isr_MI300X_v5: 8}}
- {gpu: V620, sizes: {NG8ads_V620_v1: 0, NG16ads_V620_v1: 0, NG32ads_V620_v1: 1, NG32adms_V620_v1: 1}}
- {gpu: V710, sizes: {NV4ads_V710_v5: 0, NV8ads_V710_v5: 0, NV12ads_V710_v5: 0, NV24ads_V710_v5: 1, NV28adms_V710_v5: 1}}
