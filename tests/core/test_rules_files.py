import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import stormenv
from stormenv.io import InputError, Settings, parse_yaml, read_text, validate
from stormenv.io.settings import Real, Whole


class Sample(Settings):
    rate: Real = 0.0
    steps: Whole = 0


def read(text):
    return validate(Sample, parse_yaml(text, "sample.yaml"))


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "mes règles.yaml"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return stormenv.load(" Royale", rules=path, **options)

    return load


@pytest.mark.parametrize("quote", ["", "'", '"'])
@pytest.mark.parametrize(("text", "number"), [("2e4", 20_000), ("1.0e6", 10**6), ("1_000_000", 10**6), ("010", 10)])
def test_numbers_are_read_as_people_type_them(text, number, quote):
    sample = read(f"steps: {quote}{text}{quote}\nrate: {quote}3e-4{quote}")
    assert (sample.steps, type(sample.steps), sample.rate) == (number, int, 0.0003)


@pytest.mark.parametrize(
    "text", ["1.5", "true", ".nan", ".inf", "1e999", "0,5", "", "[1]", "ten", "9" * 5000, "0x" + "f" * 5000]
)
def test_what_is_not_a_whole_number_is_refused_by_line_and_key(text):
    with pytest.raises(InputError, match=r"sample.yaml, line 2: steps: "):
        read(f"rate: 1\nsteps: {text}")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("max_hp: 9\nmax_wals: 3", r"règles.yaml, line 2: max_wals: unknown key; did you mean 'max_walls'"),
        ("loot_deck:\n  scope: 1\n  bsuh: 1", r"line 3: loot_deck.bsuh: .* did you mean 'bush'"),
        ("max_hp: 9\n\nmax_hp: 3", r"line 3: repeated key 'max_hp', first on line 1"),
        ("loot_deck:\n\tscope: 1", r"line 2: .* tab"),
        ("num_players: 9", r"line 1: num_players: must be from 2 to 7"),
        ("format: 2", r"line 1: format: .* upgrade"),
        ("format: 0x" + "f" * 5000, r"line 1: format"),
        ("- 1", "expected lines of `key: value`"),
        ("max_hp: !!python/name:os.getcwd", "not supported"),
        ('max_hp: "\\Uffffffff"', "not valid YAML"),
        ("max_hp: 3\n---\nmax_hp: 4", "line 2: not valid YAML"),
        (b"\x81\x8d\xff", "règles.yaml"),
    ],
    ids=range(12),
)
def test_a_fault_in_a_rules_file_is_placed_and_explained(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_a_file_saved_on_windows_is_read(load, encoding):
    assert load("# règles\r\nmax_hp:\u00a09 \r\n".encode(encoding)).options.max_hp == 9


@pytest.mark.parametrize("text", ["name: é\n", "name: Zoë\n", "max_hp:\u00a09\n", "€"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32", "cp1252"])
def test_a_file_too_short_to_guess_its_encoding_from_statistics_reads_the_same(tmp_path, text, encoding):
    (tmp_path / "file").write_bytes(text.replace("\n", "\r").encode(encoding))
    assert read_text(tmp_path / "file", 100) == text


def test_utf_16_without_a_bom_is_refused(load):
    with pytest.raises(InputError, match="not YAML text"):
        load("max_hp: 9".encode("utf-16-le"))


def test_sixteen_levels_are_read_and_seventeen_refused():
    assert parse_yaml("[" * 16 + "1" + "]" * 16, "deep.yaml").data
    with pytest.raises(InputError, match="line 1: nested deeper than the limit of 16"):
        parse_yaml("[" * 17 + "1" + "]" * 17, "deep.yaml")


def test_a_markdown_fence_is_ignored(load):
    assert load("```yaml\nmax_hp: 9\n```\n").options.max_hp == 9


def test_keywords_beat_the_file_which_beats_the_defaults(load):
    options = load("max_hp: 9\nmax_walls: 1", max_hp=4).options
    assert (options.max_hp, options.max_walls, options.num_players) == (4, 1, 4)
    assert load("# nothing yet").options == stormenv.load("royale").options


LAUGHS = "a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))


@pytest.mark.parametrize("content", ["#" * 100_000, "a: " + "[" * 5000, LAUGHS, "a: &a [*a]"], ids=range(4))
def test_endless_input_meets_a_stated_limit(load, content):
    with pytest.raises(InputError, match=r"limit of \d"):
        load(content)


@pytest.mark.parametrize("path", ["no such file.yaml", ".", "~no-such-user/rules.yaml", "a\0b", 3])
def test_a_path_that_cannot_be_read_is_refused(path):
    with pytest.raises(InputError, match=r"cannot read|expected the path"):
        stormenv.load("royale", rules=path)


PIECES = ["rate", "steps", ": ", "- ", "&a ", "*a", "<<", "? ", "!!int ", "!!float ", "!!bool ", "%YAML 1.", "---"]
PIECES += ["0x", "0o", *"\n []{}|'\"\\1_.e-\t#\x85\0"]


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
@example("steps: !!int ")
@example("%YAML 1.3\n---\nsteps: 1")
def test_any_text_is_read_or_refused_plainly(text):
    try:
        assert isinstance(read(text).steps, int)
    except InputError as error:
        assert str(error).startswith("sample.yaml")
