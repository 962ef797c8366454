"""Word breaks for scripts that are written without spaces."""

import regex

_KANA = r"\p{Hiragana}\p{Katakana}ー"
UNSPACED = rf"\p{{Han}}{_KANA}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}"
_RUN = regex.compile(rf"([{UNSPACED}]{{1,4096}})")  # the bound keeps a segmenter's memory small
_KANA_RUN = regex.compile(f"[{_KANA}]+")
_HAN_ONLY = regex.compile(r"\p{Han}+")

# Japanese prose is about half kana; Chinese has a few where it quotes a name.
_KANA_SHARE_OF_JAPANESE = 0.1
_SIMPLIFIED_SHARE = 0.88  # traditional text has about 0.7; a rare character must not decide


def segment(piece: str, traditional: bool) -> str:
    """The piece with spaces around each Chinese, Japanese, Thai, Lao, Khmer or Burmese word."""
    kana = sum(map(len, _KANA_RUN.findall(piece, concurrent=False)))
    japanese = kana > _KANA_SHARE_OF_JAPANESE * len(piece)
    parts = _RUN.split(piece, concurrent=False)
    parts[1::2] = [
        _cut_chinese(run) if not japanese and _suits_jieba(run, traditional) else _cut_by_icu(run)
        for run in parts[1::2]
    ]
    return " ".join(parts)


def _suits_jieba(run: str, simplified_only: bool) -> bool:
    """Its dictionary is of simplified characters, which are those of GB 2312."""
    if simplified_only and len(run.encode("gb2312", "ignore")) < 2 * _SIMPLIFIED_SHARE * len(run):
        return False
    return bool(_HAN_ONLY.fullmatch(run, concurrent=False))


def _cut_chinese(run: str) -> str:
    import rjieba  # loads a large dictionary, which other languages should not pay for

    return " ".join(rjieba.cut(run))


def _cut_by_icu(run: str) -> str:
    from icu4py.breakers import WordBreaker

    return " ".join(WordBreaker(run, "ja"))  # ICU picks its dictionary by script, whatever the locale
