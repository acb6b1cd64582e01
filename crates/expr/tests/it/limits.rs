use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use towpath_expr::{Expression, Value};

use crate::support::{Promotion, evaluate, message, try_evaluate, try_render};

fn on_a_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(test)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn an_expression_may_be_64_kib() {
    let string = |bytes: usize| format!("'{}'", "a".repeat(bytes - 2));
    assert!(try_evaluate(&string(65_536)).is_ok());
    assert!(message(&string(65_537)).contains("limit of 64 KiB"));
    assert!(try_render(&format!("{0}${{{{ 1 }}}}{0}", string(70_000))).is_ok());
}

#[test]
fn nesting_stops_at_128() {
    on_a_small_stack(|| {
        for (opener, closer) in [
            ("(", ")"),
            ("[", "]"),
            ("{a: ", "}"),
            ("-", ""),
            ("1 ** ", ""),
            ("abs(", ")"),
            ("[0, 1][", "]"),
            ("true ? ", " : 0"),
            ("if true {", "} else {0}"),
            ("(let a = 0; ", ")"),
            ("1 | max(", ")"),
            ("now().AddDate(0, 0, ", ").Day()"),
            ("map(values(values), {0; ", "})[0] == 1 ? 1 : 0"),
        ] {
            let nested = |depth| format!("{}1{}", opener.repeat(depth), closer.repeat(depth));
            evaluate(&nested(126));
            assert!(message(&nested(129)).contains("limit of 128"), "{opener}");
            assert!(message(&nested(1000)).contains("limit of 128"), "{opener}");
        }
        evaluate(&format!("{}1{}", "(".repeat(128), ")".repeat(128)));
    });
}

#[test]
fn a_long_chain_is_not_nesting() {
    on_a_small_stack(|| {
        for (first, link, last, expected) in [
            ("0", "+1", "", Value::Int(3000)),
            ("true", "&&true", "", true.into()),
            ("1", "<=1", "", true.into()),
            ("nil", "??nil", "??1", Value::Int(1)),
            ("1", "|abs()", "", Value::Int(1)),
            ("[1]", "[:]", "[0]", Value::Int(1)),
            ("", "false?0:", "1", Value::Int(1)),
            ("", "if false {0} else ", "{1}", Value::Int(1)),
            ("let a=0;", "let a=a+1;", "a", Value::Int(3000)),
        ] {
            assert_eq!(
                evaluate(&[first, &link.repeat(3000), last].concat()),
                expected,
                "{link}"
            );
        }
    });
}

#[test]
fn values_nest_256_deep() {
    on_a_small_stack(|| {
        for wrapper in ["[#acc]", "({a: #acc})"] {
            let deep = format!("reduce(1..256, {wrapper}, 0)");
            let uses = format!("let d = {deep}; d == d; toJSON(d); asYAML(d); string(d); d");
            let value = evaluate(&format!(
                "{}{uses}{}",
                "first([(".repeat(40),
                "; 1)])".repeat(40)
            ));
            assert_eq!(value, Value::Int(1));
            assert!(!evaluate(&deep).to_json().is_null());
            assert!(message(&format!("reduce(1..99999, {wrapper}, 0)")).contains("limit of 256"));
        }
        assert!(message("reduce(1..99999, groupBy([#acc], 1), 0)").contains("limit of 256"));
        assert!(message("fromJSON(repeat('[', 99999))").contains("recursion limit"));
    });
}

#[test]
fn no_value_exceeds_16_mib_even_in_passing() {
    for source in [
        "repeat('ab', 9223372036854775807)",
        "0..9223372036854775807",
        "-9223372036854775807..9223372036854775807",
        "reduce(1..99, #acc + #acc, 'a')",
        "reduce(1..99, [#acc, #acc], big)",
        "reduce(1..99, concat(#acc, #acc), [big])",
        "replace(big, '', big)",
        "join(map(1..9999, ''), big)",
        "map(1..99, big)",
        "split(big + big, '')",
        "toJSON(reduce(1..200, [#acc], 1..50000))",
    ] {
        let source = format!("let big = repeat('a', 1000000); len({source})");
        assert!(message(&source).contains("limit of 16 MiB"), "{source}");
    }
    let error = try_render(&"${{ repeat('a', 9000000) }}".repeat(2)).unwrap_err();
    assert!(error.message().contains("limit of 16 MiB"));
    assert_eq!(
        evaluate("len(repeat('a', 16 * 1024 * 1024))"),
        Value::Int(16 << 20)
    );
}

#[test]
fn evaluation_stops_after_a_million_steps() {
    assert_eq!(evaluate("count(1..20000, # % 2 == 0)"), Value::Int(10_000));
    for source in [
        "let r = 1..9999; all(r, all(r, true))",
        "let big = repeat('a', 9000000); all(1..9999, big == big)",
        "any(1..9999, 'a' matches string(#))",
        "uniq(map(1..9999, [#]))",
    ] {
        assert!(
            message(source).contains("limit of 1000000 steps"),
            "{source}"
        );
    }
}

const FRAGMENTS: &str = r#"${{ }} ${% %} ( ) [ ] { } , : ; ? ?. ?? . .. | # #acc + - * / % ** ! == < && not in
    matches let a = if else 0 1 -1 1e308 0x 9223372036854775807 ' " ` \ é 'é' b"\xff" nil tag pending /* //
    map( reduce( sortBy( split( date( $env"#;

const ARGUMENTS: &str = r#"0 -1 3 0.5 (0/0) 9223372036854775807 (-9223372036854775807-1) nil pending '' 'é' tag
    '\\Q[{' '_2006.000-07MST' '9999-12-31' [] [1,'é',[nil]] [[1,2]] outputs now() date('0000-01-01')
    duration('-2562047h') semverParse('18446744073709551615') b"a""#;

const SHAPES: &str = "A+B A-B A*B A/B A%B A..B A<B -A A[B] A[B:C] (A)in(B) (A)matches(B) abs(A) int(A) \
    split(A,B,C) splitAfter(A,B) replace(A,B,C) repeat(A,B) trim(A,B) take(A,B) get(A,B) median(A) max(A,B) \
    sort([A,B,C]) uniq([A,B,C]) fromPairs(A) bitshl(A,B) bitushr(A,B) date(A) date(A,B) asYAML(A) toJSON(A) \
    now().AddDate(A,B,C) now().Format(A) now().Round(A) duration('1h').Round(A) (A).IncMajor() (A).UnixNano() \
    groupBy(A,B) sortBy(A,B,C) reduce(A,B,C) sum(A)";

fn one_of(words: &'static str) -> impl Strategy<Value = &'static str> {
    prop::sample::select(words.split_whitespace().collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(Config { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_source_gives_a_result_or_points_into_itself(fragments in prop::collection::vec(one_of(FRAGMENTS), 0..9)) {
        let source = format!("${{{{{}}}}}", fragments.concat());
        if let Err(error) = try_render(&source) {
            prop_assert!(source.get(error.span()).is_some());
            prop_assert!(error.to_string().ends_with('^'));
        }
    }

    #[test]
    fn any_operands_give_a_result_or_an_error(shape in one_of(SHAPES), operands in prop::array::uniform3(one_of(ARGUMENTS))) {
        let [a, b, c] = operands;
        let source = format!("let A = {a}; let B = {b}; let C = {c}; {shape}");
        if let Err(error) = Expression::parse(&source).unwrap().evaluate(&Promotion) {
            prop_assert!(error.span().start >= source.len() - shape.len(), "{error}");
        }
    }
}
