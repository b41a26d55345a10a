"""A small real model behind an OpenAI-style API on the loopback, for recording cassettes and for benchmarks.

python -m tests.adapters.recording.local_model REPOSITORY [OPTION ...]

serves a model of the SmolLM2 family until Ctrl-C, and prints its URL. The options go to llama-server.
"""

import json
import shutil
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download

REPOSITORY = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
CACHE = Path.home() / ".cache" / "wdma"
TEMPLATE = Path(__file__).with_name("chat_template.jinja")
STARTUP_SECONDS = 300


def read_weights(path):
    """Yield each bfloat16 tensor of a safetensors file as float32, which has the same upper half."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        base = file.tell()
        for name, entry in header.items():
            if name != "__metadata__":
                begin, end = entry["data_offsets"]
                file.seek(base + begin)
                upper_halves = np.frombuffer(file.read(end - begin), "<u2").astype(np.uint32)
                yield name, (upper_halves << 16).view(np.float32).reshape(entry["shape"])


def pair_rotary_rows(matrix, head_size):
    """Transformers rotates row i of a head with row i + half. llama.cpp wants the two next to each other."""
    within_head = np.stack([np.arange(head_size // 2), np.arange(head_size // 2, head_size)], axis=1).ravel()
    return matrix[(np.arange(0, len(matrix), head_size)[:, None] + within_head).ravel()]


def convert(repository, target):
    """Write the model as 8-bit GGUF. Packaged builds of llama.cpp leave their converter out."""
    folder = Path(snapshot_download(repository, allow_patterns=["config.json", "tokenizer*.json", "*.safetensors"]))
    config = json.loads((folder / "config.json").read_text())
    layers, head_size = config["num_hidden_layers"], config["hidden_size"] // config["num_attention_heads"]
    target.parent.mkdir(parents=True, exist_ok=True)
    unfinished = target.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, arch="llama")
    for add, key in [
        (writer.add_block_count, "num_hidden_layers"),
        (writer.add_context_length, "max_position_embeddings"),
        (writer.add_embedding_length, "hidden_size"),
        (writer.add_feed_forward_length, "intermediate_size"),
        (writer.add_head_count, "num_attention_heads"),
        (writer.add_head_count_kv, "num_key_value_heads"),
        (writer.add_layer_norm_rms_eps, "rms_norm_eps"),
        (writer.add_rope_freq_base, "rope_theta"),
    ]:
        add(config[key])
    add_vocabulary(writer, folder)
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, layers)
    for source, weights in read_weights(folder / "model.safetensors"):
        name = names.get_name(source, try_suffixes=[".weight"])
        kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
        rotated = name.endswith(("attn_q.weight", "attn_k.weight"))
        packed = gguf.quantize(pair_rotary_rows(weights, head_size) if rotated else weights, kind)
        writer.add_tensor(name, packed, raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.rename(target)


def add_vocabulary(writer, folder):
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    kinds = {token["id"]: gguf.TokenType.CONTROL for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([tokens[number] for number in range(len(tokens))])
    writer.add_token_types([kinds.get(number, gguf.TokenType.NORMAL) for number in range(len(tokens))])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


@contextmanager
def serving(repository=REPOSITORY, *more_options):
    """Yield the base URL of a llama.cpp server, which is stopped afterwards."""
    program = shutil.which("llama-server")
    if program is None:
        raise SystemExit("A local model needs llama.cpp's llama-server on PATH (conda-forge and Homebrew have it).")
    converted = CACHE / f"{Path(repository).name.lower()}-q8_0.gguf"
    if not converted.exists():
        convert(repository, converted)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address = f"http://127.0.0.1:{port}"
    options = f"--host 127.0.0.1 --port {port} --alias smollm2 --ctx-size 2048 --parallel 1 --offline --jinja".split()
    with converted.with_suffix(".log").open("w") as log:
        command = [program, "--model", converted, "--chat-template-file", TEMPLATE, *options, *more_options]
        server = subprocess.Popen(command, stdout=log, stderr=log)
    try:
        wait_until_healthy(server, address, log.name)
        yield f"{address}/v1"
    finally:
        server.terminate()
        server.wait()


def wait_until_healthy(server, address, log):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + STARTUP_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            with direct.open(f"{address}/health", timeout=5):
                return
        except OSError:
            time.sleep(1)
    raise SystemExit(f"llama-server did not come up. See {log}")


if __name__ == "__main__":
    with suppress(KeyboardInterrupt), serving(*sys.argv[1:]) as url:
        print(url, flush=True)
        threading.Event().wait()
