"""ONNX: `graph` builds nodes, the modules beside it give ops their forms, `model` writes them."""
