"""Run by Paddle 2 or 3: saves a small network in every way, and what Paddle computes."""

import sys
from pathlib import Path

import numpy as np
import paddle
from paddle import nn, static

X = np.random.default_rng(0).standard_normal((4, 2, 6, 6)).astype("float32")


class Network(nn.Layer):
    def __init__(self):
        super().__init__()
        self.conv, self.norm = nn.Conv2D(2, 4, 3), nn.BatchNorm2D(4)
        self.linear, self.layer_norm = nn.Linear(16, 6), nn.LayerNorm(6)

    def forward(self, x):
        x = nn.functional.max_pool2d(nn.functional.relu(self.norm(self.conv(x))), 2)
        x = self.layer_norm(self.linear(x.transpose([0, 2, 3, 1]).reshape([-1, 16])))
        a, b = paddle.split(x, 2, axis=1)
        x = paddle.concat([paddle.tanh(a) * a, nn.functional.softmax(b)], 1)
        return (x * x).sum(1)[1:].mean()


def save_eagerly(folder):
    network = Network()
    network.eval()
    np.savez(folder / "state.npz", **{k: v.numpy() for k, v in network.state_dict().items()})
    for protocol in (2, 4):
        paddle.save(network.state_dict(), str(folder / f"state{protocol}.pdparams"), protocol)
        nested = {"model": network.state_dict(), "epoch": 3, "rate": np.float32(0.5)}
        paddle.save(nested, str(folder / f"nested{protocol}.pdparams"), protocol)
    spec = [static.InputSpec([None, *X.shape[1:]], "float32", "x")]
    for name, options in {"combined": {}, "separate": {"separate_parameters": True}}.items():
        if name == "combined" or paddle.__version__ >= "3":
            paddle.jit.save(network, str(folder / name / "model"), spec, **options)
            np.savez(folder / f"{name}.npz", network(paddle.to_tensor(X)).numpy(), x=X)


def save_statically(folder, name):
    main, startup, executor = static.Program(), static.Program(), static.Executor()
    with static.program_guard(main, startup):
        x = static.data("x", [None, *X.shape[1:]], "float32")
        x.stop_gradient = False
        network = Network()
        if name != "training":
            network.norm.eval()  # Saving for inference would switch it anyway.
        outputs = [loss := network(x)]
        if name == "training":
            paddle.optimizer.Adam().minimize(loss)
        else:
            weights = [p for p in main.global_block().all_parameters() if not p.stop_gradient]
            outputs += static.gradients([loss], [x, *weights])
        executor.run(startup)
        prefix = str(folder / name / "model")
        if name == "training":
            static.save(main, prefix)
        else:
            static.save_inference_model(prefix, [x], outputs, executor, skip_prune_program=True)
        np.savez(folder / f"{name}.npz", *executor.run(main, {"x": X}, outputs), x=X)


if __name__ == "__main__":
    paddle.seed(0)
    save_eagerly(Path(sys.argv[1]))
    paddle.enable_static()
    save_statically(Path(sys.argv[1]), "training")
    save_statically(Path(sys.argv[1]), "gradients")
