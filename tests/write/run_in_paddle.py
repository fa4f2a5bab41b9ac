"""Runs models in Paddle's predictor: `python run_in_paddle.py PROGRAM...`.

Each `in-K.npz` beside a program gives an `out-K.npz`. A failure leaves `error.txt`.
"""

import os
import signal
import sys
from pathlib import Path

import numpy as np
from paddle.inference import Config, create_predictor


def run(program):
    weights = program.with_suffix(".pdiparams")
    config = Config()
    config.set_prog_file(str(program))
    if weights.exists():
        config.set_params_file(str(weights))
    config.disable_gpu()
    config.disable_mkldnn()
    config.disable_glog_info()
    config.switch_ir_optim(False)
    predictor = create_predictor(config)
    for case in sorted(program.parent.glob("in-*.npz")):
        inputs = np.load(case)
        for name in predictor.get_input_names():
            handle = predictor.get_input_handle(name)
            handle.copy_from_cpu(inputs[name])
            if f"lod/{name}" in inputs:
                handle.set_lod(inputs[f"lod/{name}"].tolist())
        predictor.run()
        names = predictor.get_output_names()
        outputs = [predictor.get_output_handle(name).copy_to_cpu() for name in names]
        np.savez(case.with_name(case.name.replace("in-", "out-")), *outputs, names=names)


for program in map(Path, sys.argv[1:]):
    log = program.with_name("error.txt")
    # A process each, since Paddle answers some mistakes with a crash or a hang.
    if os.fork() == 0:
        os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
        signal.alarm(300)
        run(program)
        log.unlink()
        os._exit(0)
    os.wait()
