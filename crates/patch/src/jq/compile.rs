//! Compiles a program against the part of jaq's library that has no effects.

use jaq_core::compile::Undefined;
use jaq_core::load::parse::{Def, Term};
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Filter};

use super::meter::Metered;
use super::update;

const MAX_BYTES: usize = 16 << 10;
const MAX_NESTING: usize = 128;

/// These read the environment, the clock or the time zone, write to the log, or end the process.
const WITHHELD: [&str; 10] = [
    "debug",
    "debug_empty",
    "env",
    "halt",
    "halt_error",
    "localtime",
    "now",
    "stderr",
    "stderr_empty",
    "strflocaltime",
];

/// jaq's own `range` counts without starting a term, so the meter would never hear of it.
const METERED_RANGE: &str = "def range($from; $to; $by): _range($from; $to; $by) | .;";

/// Where jaq's library differs from jq's in ways that would change the wrong thing.
const AS_IN_JQ: &str = r#"
    def _paths(f): [path(f)];
    def del(f): _at(_paths(f)) |= empty;
    def delpaths($paths): _at($paths) |= empty;
    def setpath($path; $value): _at([$path]) = $value;
    def from_entries: reduce .[] as $entry ({};
        . + ($entry | {(.key // .Key // .name // .Name): (if has("value") then .value else .Value end)}));
"#;

pub(super) fn compile(program: &str) -> Result<Filter<Metered>, String> {
    check_size(program)?;
    let own = |text| load::parse(text, |parser| parser.defs()).unwrap_or_default();
    let main = Def {
        name: "_main",
        args: Vec::new(),
        body: parse(program)?,
    };
    let mut definitions: Vec<Def<&str>> = (own(METERED_RANGE).into_iter())
        .chain(jaq_core::defs())
        .chain(jaq_std::defs())
        .chain(jaq_json::defs())
        .filter(|definition| !WITHHELD.contains(&definition.name))
        .chain(own(AS_IN_JQ))
        .collect::<Vec<Def>>();
    definitions.push(main);
    let functions = (jaq_core::funs().chain(jaq_std::funs()))
        .chain(jaq_json::funs())
        .filter(|(name, ..)| !WITHHELD.contains(name))
        .map(|(name, arity, run)| (if name == "range" { "_range" } else { name }, arity, run))
        .chain([update::at()]);

    let arena = Arena::default();
    let modules = (Loader::new(definitions).load(&arena, file("_main"))).map_err(explain)?;
    let compiled = Compiler::default().with_funs(functions).compile(modules);
    compiled.map_err(|errors| {
        let names = errors.iter().flat_map(|(_, names)| names);
        names.map(undefined).collect::<Vec<_>>().join("; ")
    })
}

fn parse(program: &str) -> Result<Term<&str>, String> {
    // Only the loader says why a program cannot be parsed.
    let arena = Arena::default();
    let modules = (Loader::new([]).load(&arena, file(program))).map_err(explain)?;
    load::import(&modules, |_| Err(String::new())).map_err(explain)?;
    let mut term = load::parse(program, |parser| parser.term()).ok_or("it cannot be a module")?;
    update::redirect(&mut term);
    Ok(term)
}

fn file(code: &str) -> File<&str, ()> {
    File { code, path: () }
}

fn explain(errors: load::Errors<&str, ()>) -> String {
    let first = errors.first().and_then(|(_, error)| unreadable(error));
    first.unwrap_or_else(|| "it cannot be read".to_owned())
}

fn check_size(program: &str) -> Result<(), String> {
    if program.len() > MAX_BYTES {
        return Err(format!(
            "it is longer than the limit of {} KiB",
            MAX_BYTES >> 10
        ));
    }
    let mut depth = 0_usize;
    for byte in program.bytes() {
        match byte {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            return Err(format!(
                "it is nested deeper than the limit of {MAX_NESTING}"
            ));
        }
    }
    Ok(())
}

fn unreadable(error: &load::Error<&str>) -> Option<String> {
    let (expected, found) = match error {
        load::Error::Io(files) => {
            let (file, _) = files.first()?;
            return Some(format!(
                "cannot load `{file}`: a program has no access to files"
            ));
        }
        load::Error::Lex(errors) => errors.first().map(|(what, at)| (what.as_str(), at))?,
        load::Error::Parse(errors) => errors.first().map(|(what, at)| (what.as_str(), at))?,
    };
    let found: String = found.chars().take_while(|&c| c != '\n').take(20).collect();
    Some(match found.as_str() {
        "" => format!("expected {expected} at the end"),
        found => format!("expected {expected} at `{found}`"),
    })
}

fn undefined((name, kind): &(&str, Undefined)) -> String {
    match kind {
        _ if WITHHELD.contains(name) || matches!(*name, "$ENV" | "input" | "inputs") => {
            format!("`{name}` is not available: a program sees only its document")
        }
        Undefined::Filter(arity) => format!("there is no function `{name}/{arity}`"),
        _ => format!("there is no {} `{name}`", kind.as_str()),
    }
}
