"""How likely a text on a picture is to be a vessel's identity, going by the text alone."""

from difflib import SequenceMatcher
from functools import lru_cache

import regex

_NOT = 0.08

# The first form that fits a key gives its odds.
_FORMS = [
    (regex.compile(form), odds)
    for form, odds in {
        r"\p{Han}{2,6}[A-Z]?\d{1,6}[号號]?": 1.0,  # 豫信货16859
        r"\p{Han}[A-Z]{0,2}\d{2,6}[号號]?": 0.7,
        r"\p{Han}{3,6}": 0.85,
        r"\p{Han}{2}": 0.44,  # as often the port of registry
        r"IMO\d{7}": 0.7,
        r"(?![A-Z]*[OI]\d)[A-Z]{1,3}\d{2,6}": 0.98,  # a pennant; an O or I before its digits is one of them
        r"(?![A-Z]*[OI]\d)[A-Z]{1,3}\d": 0.6,
        r"[A-Z]{1,3}\d{1,6}": 0.5,
        r"[A-Z]{1,3}\d{3,5}[A-Z]{1,2}": 0.7,  # a registration
        r"\d{3,6}": 0.85,
        r"\d{2}": 0.8,
        r"\d": 0.6,
        r"\d{7,9}": 0.55,
        r"\p{Latin}{4,20}\d{1,4}": 0.85,
        r"\p{Latin}{5,22}": 0.8,
        r"\p{Latin}{4}": 0.52,
        r"\p{Latin}{3}": 0.4,
    }.items()
]

# Services, owners and notices, which stand larger on a hull than its name. Long ones are matched loosely.
_NOTICES = """
    COASTGUARD KUSTENWACHE KÜSTENWACHE KUSTWACHT KYSTVAKT KUSTBEVAKNING GARDECOTE GUARDIACOSTIERA
    GUARDACOSTAS GUARDIACIVIL GUARDIADIFINANZA PREFECTURA SALVAMENTO SAHILGUVENLIK POLICE POLIZEI POLITIE
    POLIZIA POLICIA GENDARMERIE CARABINIERI CUSTOMS DOUANE BORDERFORCE BORDERAGENCY FEUERWEHR RESCUE
    LIFEBOAT LIFEGUARD PILOTS HARBOURMASTER HARBORMASTER FISHERIES NOSMOKING SAFETYFIRST ENVIRONMENT
    KEEPCLEAR WARNING DANGER CAUTION NOENTRY RESTRICTED SHIPPING CONTAINER COPYRIGHT PHOTOGRAPHY
    SHIPSPOTTING MARINETRAFFIC VESSELFINDER SHUTTERSTOCK GETTYIMAGES DREAMSTIME HIKVISION
""".split()  # noqa: SIM905
_OTHER_TEXT = regex.compile(
    r"""(?x) ^( ZOLL | PILOTE? | LOTSE | SAR | TUG | FIRE | NAVY | ARMY | EXIT | POLIS | POLITI | ALAMY
        | SWL.* | \d{1,2}M | (IP)?CAM(ERA)?\d* | CH(ANNEL)?0\d | IPC\d*
        | 中[国國](海警|海事|海监|渔政|海关|救助)
        | (重庆|宜昌|武汉|上海|南京|周口|信阳|岳阳|芜湖|九江|泸州|宜宾)港?
        | (万州|涪陵|荆州|南通|宁波|舟山|广州|天津|青岛|大连)港? )$
    | PTZ | ^LOREX | ^DAHUA | .{6}LINES?$
    | 安全|严禁|禁止|注意|防止|小心|危险|烟火|保护|污染|欢迎|公司|集团|船务|通道|摄像|星期|海上保安"""
)
# What Chinese ships are mostly named with: provinces, waters, trades and good wishes.
FAVOURED = frozenset(
    "京津冀晋蒙辽吉黑沪苏浙皖闽赣鲁豫鄂湘粤桂琼渝川蜀贵黔滇云陕甘青宁台"
    "江河海湖洋港航运货渔油拖驳集客轮船舟号政巡警工挖化散联通达帆渡峡洲州山川源泉波涛润泽泓瀚浩鸿洪滨汉淮"
    "东西南北中华国长大新天地星月日阳明光辉耀红金银铁龙凤鹏骏马牛虎鹰飞翔腾远宇神圣"
    "安平顺和泰康宏兴盛昌隆发富祥瑞福吉利恒永丰鑫裕荣茂益德信诚义仁正佳嘉美万众民世振胜凯威豪锦创成宜庆重武春林城一二三五"
)
_SYLLABLE = regex.compile(
    r"([ZCS]H|[BPMFDTNLGKHJQXRZCSYW])([IU]?(A[IO]?|ANG?|E[IN]?|ENG|OU?|ONG)|I|U[IN]?|IU|ING?)"
)
_CAPTION = regex.compile(
    r"(?i)\d[:\uff1a]\d\d|\d{1,4}[-/.]\d\d?[-/.]\d\d|\d\s*[年月]\s*\d"
    r"|[©@°]|www|\.(com|net|org)|\d ?(kn|km/h)$"
)


@lru_cache(maxsize=4096)
def form_odds(key: str) -> float:
    return next((odds for form, odds in _FORMS if form.fullmatch(key)), _NOT)


@lru_cache(maxsize=4096)
def is_notice(key: str) -> bool:
    return bool(_OTHER_TEXT.search(key)) or any(_holds(key, notice) for notice in _NOTICES)


def is_whole_name(key: str) -> bool:
    """Of a form that a further digit is unlikely to belong to."""
    return form_odds(key) > 0.9 and key[-3:].isdigit()


def is_caption(written: str) -> bool:
    """A time, a date, a position or a credit, all told by punctuation that a key has lost."""
    return bool(_CAPTION.search(written))


@lru_cache(maxsize=4096)
def is_chinese(key: str) -> bool:
    return bool(regex.match(r"\p{Han}", key))


def is_pinyin(key: str) -> bool:
    """One syllable, as it stands under a character."""
    return bool(_SYLLABLE.fullmatch(key))


def _holds(key: str, notice: str) -> bool:
    if len(notice) < 9 or len(key) < 6 or len(set(notice) - set(key)) > 3:
        return notice in key
    blocks = SequenceMatcher(None, key, notice).get_matching_blocks()
    return sum(block.size for block in blocks if block.size > 1) >= 0.75 * len(notice)
