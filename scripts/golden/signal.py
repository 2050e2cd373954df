"""DFT, STFT, the windows and MelWeightMatrix."""

from collections.abc import Iterator

import numpy as np
import torch

from .case import ONNXRUNTIME, TORCH, Array, Case, Node, noise


def parts(spectrum: torch.Tensor) -> Array:
    return np.ascontiguousarray(torch.view_as_real(spectrum.resolve_conj()).numpy())


def transforms() -> Iterator[Case]:
    data = noise(1, 2, 5, 2, 2)
    signal = torch.view_as_complex(torch.tensor(data))
    node = Node("DFT", 17, [data, np.array(7, np.int32)], {"inverse": 1})
    yield Case("dft_inverse_padded", node, parts(torch.fft.ifft(signal, 7, 1)), TORCH, atol=1e-5)
    node = Node("DFT", 20, [data, np.array(7), np.array(-3)], {"inverse": 1, "onesided": 1})
    yield Case("dft_to_real_odd", node, torch.fft.irfft(signal, 7, 1)[..., None].numpy(), TORCH, atol=1e-5)

    data = noise(2, 2, 11, 1, dtype=np.float64)
    samples = torch.tensor(data)[..., 0]
    node = Node("DFT", 20, [data, np.array(9)], {"onesided": 1})
    yield Case("dft_onesided_cut", node, parts(torch.fft.rfft(samples, 9)), TORCH, atol=1e-12)
    window = np.array([0.2, 1, 0.7, 0.5, 0.1])
    frames = torch.stft(samples, 5, 4, window=torch.tensor(window), center=False, return_complex=True)
    node = Node("STFT", 17, [data, np.array(4), window])
    yield Case("stft_odd_window", node, parts(frames.transpose(1, 2)), TORCH, atol=1e-12)


def cases() -> Iterator[Case]:
    yield from transforms()
    for op, window in (
        ("HannWindow", torch.hann_window(7, False, dtype=torch.float64)),
        ("HammingWindow", torch.hamming_window(7, False, 25 / 46, 21 / 46, dtype=torch.float64)),
        ("BlackmanWindow", torch.blackman_window(7, False, dtype=torch.float64)),
    ):
        node = Node(op, 17, [np.array(7)], {"periodic": 0, "output_datatype": 11})
        yield Case(f"{op.lower()}_double", node, window.numpy(), TORCH, atol=1e-6)

    edges = [np.array(125, np.float32), np.array(7600, np.float32)]
    node = Node("MelWeightMatrix", 17, [np.array(4), np.array(33), np.array(16000), *edges])
    yield Case("melweightmatrix_odd_length", node, node.in_onnxruntime(), ONNXRUNTIME, atol=1e-6)
