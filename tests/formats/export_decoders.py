"""Run by Paddle 2 or 3: saves layers that loop over steps or images, and what Paddle computes."""

import sys

import numpy as np
import paddle
from paddle import nn


class Cells(nn.Layer):
    def __init__(self):
        super().__init__()
        self.rnn = nn.BiRNN(nn.LSTMCell(4, 5), nn.LSTMCell(4, 5))

    def forward(self, x):
        y, ((hidden, cell), _) = self.rnn(x)
        return y, hidden, cell


class MaskedCell(nn.Layer):
    def __init__(self):
        super().__init__()
        self.rnn = nn.RNN(nn.GRUCell(4, 5))

    def forward(self, x):
        return self.rnn(x, sequence_length=(x[:, 0, 0] > 0).astype("int64") + 1)


class Lstm(nn.Layer):
    def __init__(self):
        super().__init__()
        self.rnn = nn.LSTM(4, 5, 2, "bidirect")

    def forward(self, x):
        return [self.rnn(x)[0]]


class PerImage(nn.Layer):
    def forward(self, x):
        kept = []
        for i in range(paddle.shape(x)[0]):
            rows = paddle.nonzero(x[i][:, 0] > 0)
            if paddle.shape(rows)[0] > 0:
                kept.append(paddle.gather_nd(x[i], rows).sum(0, keepdim=True))
            else:
                kept.append(paddle.zeros([1, 4]))
        return [paddle.concat(kept)]


class Greedy(nn.Layer):
    def __init__(self):
        super().__init__()
        self.embed, self.score = nn.Embedding(7, 4), nn.Linear(4, 7)

    def forward(self, x):
        words, cache = paddle.full([paddle.shape(x)[0], 1], 2, "int64"), x[:, :1]
        for _ in range(paddle.to_tensor(5)):
            cache = paddle.concat([cache, self.embed(words[:, -1:])], 1)
            word = self.score(cache.mean(1) + x.sum(1)).argmax(-1)
            if paddle.all(word == 3):
                break
            words = paddle.concat([words, word.reshape([-1, 1])], 1)
        return [words]


if __name__ == "__main__":
    paddle.seed(0)
    x = np.random.default_rng(0).standard_normal((3, 6, 4)).astype("float32")
    # Paddle 3.3 often crashes on PerImage if it has exported a loop before.
    for kind in (PerImage, Cells, MaskedCell, Lstm, Greedy):
        layer, prefix = kind(), f"{sys.argv[1]}/{kind.__name__}"
        layer.eval()
        np.savez(prefix, *(y.numpy() for y in layer(paddle.to_tensor(x))), x=x)
        spec = [paddle.static.InputSpec([None, None, 4], name="x")]
        paddle.jit.save(paddle.jit.to_static(layer, input_spec=spec, full_graph=True), prefix)
