"""Answers a question with llama.cpp. Nothing here knows that the NPU is Foothill."""

import argparse

from llama_cpp import Llama


def main() -> None:
    parser = argparse.ArgumentParser(description="Answers a question with a GGUF model.")
    parser.add_argument("model")
    parser.add_argument("question")
    arguments = parser.parse_args()
    llama = Llama(arguments.model, n_gpu_layers=-1, flash_attn=True, verbose=False)
    messages = [{"role": "user", "content": arguments.question}]
    answer = llama.create_chat_completion(messages, max_tokens=60, temperature=0)
    print(answer["choices"][0]["message"]["content"])
    llama.close()


if __name__ == "__main__":
    main()
