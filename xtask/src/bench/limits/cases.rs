//! The limits that a command meets.

use std::fs::{self, File};
use std::path::Path;

use anyhow::Result;
use towpath_testkit::StandIn;
use towpath_testkit::stand_in::Response;

use super::Side;
use crate::bench::contenders::command;
use crate::tools::stdout;

const MIB: usize = 1 << 20;
const EDIT: &str = "edit set file.yaml tag v2";
const LOAD: &str = "validate -f file.yaml";

pub(super) struct Case {
    pub(super) name: &'static str,
    /// Part of the refusal, which names the limit.
    pub(super) refusal: &'static str,
    pub(super) prepare: fn(&Path, Side) -> Result<Setting>,
}

pub(super) struct Setting {
    pub(super) command: &'static str,
    pub(super) files: Vec<(&'static str, Vec<u8>)>,
    _server: Option<StandIn>,
}

pub(super) const CASES: [Case; 16] = [
    Case {
        name: "a file to edit, 64 MiB",
        refusal: "64 MiB",
        prepare: |_, side| file(EDIT, filled("tag: v1\n", "", side.of(64 * MIB))),
    },
    Case {
        name: "a file to edit, 256 deep",
        refusal: "256",
        prepare: |_, side| {
            file(
                EDIT,
                format!("tag: v1\ndeep: {}\n", nested("[]", side.of(256) - 1)),
            )
        },
    },
    Case {
        name: "a file to edit, 10 million aliased nodes",
        refusal: "aliases",
        prepare: |_, side| {
            file(
                EDIT,
                format!("tag: v1\nall: {}\n", aliases(side.of(10_000))),
            )
        },
    },
    Case {
        name: "a file to load, 64 MiB",
        refusal: "64 MiB",
        prepare: |_, side| {
            let head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: large}\ndata:\n";
            file(LOAD, filled(head, "  ", side.of(64 * MIB)))
        },
    },
    Case {
        name: "a file to load, 256 deep",
        refusal: "256",
        prepare: |_, side| file(LOAD, task_with(&nested("[]", side.of(256) - 4))),
    },
    Case {
        name: "a file to load, 10 million aliased nodes",
        refusal: "aliases",
        prepare: |_, side| file(LOAD, task_with(&aliases(side.of(10_000)))),
    },
    Case {
        name: "an expression, 64 KiB",
        refusal: "64 KiB",
        prepare: |_, side| expression(&format!("'{}'", "x".repeat(side.of(64 << 10) - 2))),
    },
    Case {
        name: "an expression, 128 deep",
        refusal: "128",
        prepare: |_, side| expression(&nested("()", side.of(128))),
    },
    Case {
        name: "an expression, 1 million steps",
        refusal: "steps",
        // Each number takes a step, and a sixteenth of one to make.
        prepare: |_, side| expression(&format!("count(1..{}, true)", side.of(941_172))),
    },
    Case {
        name: "an expression's result, 16 MiB",
        refusal: "16 MiB",
        prepare: |_, side| expression(&format!("len(repeat('x', {}))", side.of(16 * MIB))),
    },
    Case {
        name: "a reply to a step, 10 MiB",
        refusal: "10 MiB",
        prepare: |_, side| {
            let body = "x".repeat(side.of(10 * MIB));
            let server = StandIn::sequence([Response::new(200).body(body)]);
            let setting = step(&format!("uses: http, config: {{url: '{}'}}", server.url()))?;
            let _server = Some(server);
            Ok(Setting { _server, ..setting })
        },
    },
    Case {
        name: "an archive, 1 GiB",
        refusal: "1 GiB",
        prepare: |folder, side| {
            archive(folder, |it| {
                Ok(File::create(it.join("zeros"))?.set_len(side.of(1 << 30) as u64)?)
            })
        },
    },
    Case {
        name: "an archive, 100,000 entries",
        refusal: "100,000",
        prepare: |folder, side| {
            // The folder is an entry too.
            let mut names = (1..side.of(100_000)).map(|it| it.to_string());
            archive(folder, |it| {
                Ok(names.try_for_each(|name| fs::write(it.join(name), "x"))?)
            })
        },
    },
    Case {
        name: "a plug-in's outputs, 1 MiB",
        refusal: "1 MiB",
        prepare: |_, side| {
            let [head, tail] = [r#"{"status": "done", "outputs": {"text": ""#, r#""}}"#];
            let text = "x".repeat(side.of(MIB) - head.len() - tail.len());
            plugin(
                "command: [cat, ./reply], effects: workspace",
                ("reply", [head, &text, tail].concat().into()),
            )
        },
    },
    Case {
        name: "a module's memory, 512 MiB",
        refusal: "512 MiB",
        prepare: |_, side| {
            let pages = side.of(512 * MIB / (64 << 10));
            let module = wat::parse_str(MODULE.replace("PAGES", &pages.to_string()))?;
            plugin("module: ./it.wasm", ("it.wasm", module))
        },
    },
    Case {
        name: "a Pipeline, 2,000 Stages",
        refusal: "at most 2000 Stages",
        prepare: |_, side| {
            let items = Vec::from_iter((0..side.of(2000)).map(|it| format!("r{it}"))).join(", ");
            file(LOAD, PIPELINE.replace("ITEMS", &items))
        },
    },
];

/// It runs beside the others.
pub(super) const SLOW_CASE: Case = Case {
    name: "a plug-in's time, 10 minutes",
    refusal: "its `timeout` is 600s",
    prepare: |_, side| {
        let seconds = 595 + side.of(0) * 10;
        let script = format!(r#"sleep {seconds}; echo '{{"status": "done"}}'"#);
        plugin(
            "command: [sh, ./slow.sh], effects: workspace",
            ("slow.sh", script.into()),
        )
    },
};

/// Grows to its size, writes to all of it, and says that it is done.
const MODULE: &str = r#"(module
  (import "wasi_snapshot_preview1" "fd_write" (func $write (param i32 i32 i32 i32) (result i32)))
  (memory (export "memory") 1)
  (data (i32.const 0) "\10\00\00\00\12\00\00\00")
  (data (i32.const 16) "{\"status\": \"done\"}")
  (func (export "_start")
    (drop (memory.grow (i32.sub (i32.const PAGES) (i32.const 1))))
    (memory.fill (i32.const 65536) (i32.const 1) (i32.const 536805376))
    (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))))"#;

const PIPELINE: &str = "\
apiVersion: towpath.dev/v1alpha1
kind: Pipeline
metadata: {name: wide}
spec:
  subscriptions: [image: {repoURL: registry.example/app}]
  stages: [{name: prod, steps: [uses: compose-output], each: {items: [ITEMS]}}]
";

fn file(command: &'static str, text: String) -> Result<Setting> {
    Ok(Setting {
        command,
        files: vec![("file.yaml", text.into())],
        _server: None,
    })
}

fn step(fields: &str) -> Result<Setting> {
    file("steps run file.yaml --dir .", format!("- {{{fields}}}\n"))
}

fn expression(source: &str) -> Result<Setting> {
    step(&format!(
        r#"uses: compose-output, config: {{result: "${{{{{source}}}}}"}}"#
    ))
}

fn plugin(spec: &str, program: (&'static str, Vec<u8>)) -> Result<Setting> {
    let head = "apiVersion: towpath.dev/v1alpha1\nkind: CustomStep\nmetadata: {name: it}";
    let mut setting = step("uses: it")?;
    setting.command = "steps run file.yaml --dir . -f towpath.yaml";
    let manifest = format!("{head}\nspec: {{{spec}}}\n");
    (setting.files).extend([("towpath.yaml", manifest.into()), program]);
    Ok(setting)
}

fn archive(folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<Setting> {
    let content = folder.join("content");
    fs::create_dir(&content)?;
    fill(&content)?;
    stdout(command("tar", folder).args(["-czf", "it.tgz", "--remove-files", "content"]))?;
    step("uses: untar, config: {inPath: it.tgz, outPath: out}")
}

/// One map, with entries of 64 bytes.
fn filled(head: &str, indent: &str, length: usize) -> String {
    let mut text = head.to_owned();
    while text.len() + 128 < length {
        text += &format!("{:x<63}\n", format!("{indent}key{}: ", text.len()));
    }
    let comment = "#".repeat(length - text.len());
    text + &comment
}

fn nested(brackets: &str, depth: usize) -> String {
    let (open, close) = brackets.split_at(1);
    format!("{}1{}", open.repeat(depth), close.repeat(depth))
}

/// Each is of a thousand nodes.
fn aliases(count: usize) -> String {
    format!("[&a [{}], {}]", "1,".repeat(999), "*a,".repeat(count))
}

/// `value` stands four deep.
fn task_with(value: &str) -> String {
    format!(
        "apiVersion: towpath.dev/v1alpha1\nkind: PromotionTask\nmetadata: {{name: it}}\n\
         spec: {{steps: [uses: compose-output], vars: [{{name: it, value: {value}}}]}}\n"
    )
}
