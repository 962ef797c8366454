"""What gensim's names are called here, for the error that a habit from gensim gets."""

OPTIONS = {
    "alpha": "learning_rate",
    "binary": "format, or the ending of the file's name",
    "callbacks": "progress",
    "cbow_mean": "cbow_gradient",
    "corpus_file": "the first argument",
    "hs": 'objective="hierarchical"',
    "iter": "epochs",
    "max_final_vocab": "max_vocab",
    "negative": "negatives",
    "norm": "normalize",
    "ns_exponent": "noise_exponent",
    "positive": "the first argument",
    "restrict_vocab": "allow or min_count",
    "sample": "subsample",
    "sentences": "the first argument",
    "sg": 'architecture="skipgram" or "cbow"',
    "shrink_windows": "shrink_window",
    "size": "dim",
    "topn": "k",
    "vector_size": "dim",
    "workers": "threads",
}

ATTRIBUTES = {
    "doesnt_match": "odd_one_out(words)",
    "evaluate_word_analogies": "evaluate(file)",
    "evaluate_word_pairs": "evaluate(file)",
    "get_index": "row_of(word)",
    "get_mean_vector": "embed(texts)",
    "get_vecattr": "counts",
    "get_vector": "vector(word)",
    "index_to_key": "vocabulary",
    "key_to_index": "row_of(word)",
    "most_similar": "similar(query, k)",
    "most_similar_cosmul": 'analogy(a, b, c, method="mul")',
    "n_similarity": "similarity(some, others)",
    "predict_output_word": "context(words)",
    "save_word2vec_format": 'save("vectors.bin")',
    "similar_by_vector": "similar(vector, k)",
    "similar_by_word": "similar(word, k)",
    "vector_size": "manifest.dim",
    "vocab": "vocabulary",
    "wv": "the model itself",
}


def no_such_option(name: str) -> str:
    advice = f"that is gensim's name, so use {OPTIONS[name]}" if name in OPTIONS else "check the spelling"
    return f"there is no such option; {advice}"
