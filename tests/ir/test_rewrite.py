"""The rewriter, on made-up ops: text in, text out."""

from piragua.ir import Operation
from piragua.ir.parser import parse
from piragua.ir.printer import to_text
from piragua.ir.rewrite import P, Rewriter
from piragua.ir.verify import verify


def rewritten(pattern, rule, body):
    function = parse(f"func @f(%x: f32[], %y: f32[]) {{\n{body}\n}}")
    before = to_text(function)
    rewriter = Rewriter()
    rewriter.add(pattern, rule)
    changed = rewriter.apply(function.body)
    verify(function)
    assert changed == (to_text(function) != before)
    return [line.strip().removesuffix(" : f32[]") for line in to_text(function).splitlines()[1:-1]]


def insert(before, name, x, **attrs):
    op = Operation(name, [x], [x.type], attrs)
    before.block.insert(op, before)
    return op.outputs


def merge_scales(op, bound):
    return insert(op, "scale", bound["x"], by=bound["inner"] * bound["outer"])


def test_rules_apply_until_nothing_matches_and_results_keep_their_names():
    body = """
        %a = scale(%x) {by=2} : f32[]
        %b = scale(%a) {by=3} : f32[]
        %c = scale(%b) {by=5} : f32[]
        return %c
    """
    pattern = P.scale(P.scale(P.x, by=P.inner), by=P.outer)
    assert rewritten(pattern, merge_scales, body) == ["%c = scale(%x) {by=30}", "return %c"]


def test_once_leaves_a_shared_result_alone():
    body = "%a = scale(%x) {by=2} : f32[] %b = scale(%a) {by=3} : f32[] return %a, %b"
    inner = P.scale(P.x, by=P.inner)
    assert "%b = scale(%x) {by=6}" in rewritten(P.scale(inner, by=P.outer), merge_scales, body)
    once = P.scale(inner.once(), by=P.outer)
    assert "%b = scale(%a) {by=3}" in rewritten(once, merge_scales, body)


def test_a_name_used_twice_must_be_the_same_value():
    body = "%a = max(%x, %x) : f32[] %b = max(%a, %y) : f32[] return %b"
    lines = rewritten(P.max(P.v, P.v), lambda op, bound: [bound["v"]], body)
    assert lines == ["%b = max(%x, %y)", "return %b"]


def test_a_literal_attribute_must_be_equal():
    body = "%a = scale(%x) {by=1} : f32[] %b = scale(%a) {by=2} : f32[] return %b"
    lines = rewritten(P.scale(P.x, by=1), lambda op, bound: [bound["x"]], body)
    assert lines == ["%b = scale(%x) {by=2}", "return %b"]


def test_named_binds_an_inner_result_and_patterns_reach_into_regions():
    body = """
        %a = prim.abs(%x) : f32[]
        %b = if(%y) : f32[]
        ^() { %c = prim.abs(%a) : f32[] return %c }
        return %b
    """
    pattern = P.prim.abs(P.prim.abs(P.x).named("inner"))
    lines = rewritten(pattern, lambda op, bound: [bound["inner"]], body)
    assert lines == ["%a = prim.abs(%x)", "%b = if(%y)", "^() {", "return %a", "}", "return %b"]


def test_a_rule_that_declines_leaves_nothing_behind():
    def decline(op, bound):
        insert(op, "second", *insert(op, "first", bound["x"]))

    lines = rewritten(P.exp(P.x), decline, "%a = exp(%x) : f32[] return %a")
    assert lines == ["%a = exp(%x)", "return %a"]
