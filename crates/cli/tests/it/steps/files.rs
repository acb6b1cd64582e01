use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use serde_json::json;

use crate::support::*;

#[test]
fn each_case_turns_before_into_after() {
    let cases: Vec<_> = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases/steps"))
        .unwrap()
        .collect();
    assert!(!cases.is_empty());
    for case in cases.into_iter().map(|entry| entry.unwrap().path()) {
        let (user, before) = (User::new(), tree(&case.join("before")));
        before
            .iter()
            .for_each(|(path, content)| user.write(&format!("work/{path}"), content));
        let ran = user.steps(&fs::read_to_string(case.join("steps.yaml")).unwrap());
        println!("{}", case.display());
        let expected = match fs::read_to_string(case.join("error.txt")) {
            Ok(word) => (ran.exits(1).says(word.trim()), before).1,
            Err(_) => (ran.exits(0), tree(&case.join("after"))).1,
        };
        assert_eq!(tree(&user.path("work")), expected);
    }
}

fn names(user: &User) -> Vec<String> {
    tree(&user.path("work")).into_keys().collect()
}

#[test]
fn copy_skips_git_and_keeps_executable_bits_and_links() {
    let user = User::new();
    for file in [
        "in/.git/config",
        "in/sub/.git",
        "in/sub/run.sh",
        "in/notes.md",
        "out/kept",
    ] {
        user.write(&format!("work/{file}"), file);
    }
    fs::set_permissions(
        user.path("work/in/sub/run.sh"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    symlink("sub/run.sh", user.path("work/in/link")).unwrap();
    user.steps("- {uses: copy, config: {inPath: in, outPath: out, ignore: \"# prose\\n*.md\"}}")
        .exits(0);

    assert_eq!(
        tree(&user.path("work/out")).into_keys().collect::<Vec<_>>(),
        ["kept", "sub/run.sh"]
    );
    assert_eq!(
        fs::read_link(user.path("work/out/link")).unwrap(),
        Path::new("sub/run.sh")
    );
    assert_eq!(user.mode("work/out/sub/run.sh"), 0o755);
}

#[test]
fn a_copy_keeps_what_its_source_held_at_the_time() {
    let user = User::new();
    user.write("work/a.yaml", "tag: old\n");
    fs::set_permissions(user.path("work/a.yaml"), fs::Permissions::from_mode(0o600)).unwrap();
    user.steps(
        "- {uses: copy, config: {inPath: a.yaml, outPath: deep/z.yaml}}\n\
         - {uses: yaml-update, config: {path: a.yaml, updates: [{key: tag, value: new}]}}",
    )
    .exits(0);
    assert_eq!(
        [user.read("work/a.yaml"), user.read("work/deep/z.yaml")],
        ["tag: new\n", "tag: old\n"]
    );
    assert_eq!(user.mode("work/a.yaml"), 0o600);
}

#[test]
fn delete_takes_paths_and_globs() {
    let user = User::new();
    ["a.tmp", "keep.yaml", "x/b.tmp", "x/y/c.tmp", "z/d"]
        .iter()
        .for_each(|file| user.write(&format!("work/{file}"), ""));
    user.steps("- {uses: delete, config: {paths: [z, absent], strict: true}}")
        .exits(1)
        .says("nothing matches absent");
    user.steps("- {uses: delete, config: {path: '*.tmp'}}")
        .exits(0);
    assert_eq!(names(&user).len(), 5);
    user.steps("- {uses: delete, config: {paths: ['./*.tmp', z, absent], pathsAreGlobs: true}}")
        .exits(0);
    assert_eq!(names(&user), ["keep.yaml", "x/b.tmp", "x/y/c.tmp"]);
    user.steps("- {uses: delete, config: {path: 'x/**/*.tmp', pathsAreGlobs: true}}")
        .exits(0);
    assert_eq!(names(&user), ["keep.yaml"]);
}

#[test]
fn no_path_or_link_leaves_the_workspace() {
    let user = User::new();
    user.write("outside/values.yaml", "tag: old\n");
    user.write("work/real/values.yaml", "tag: old\n");
    for (link, target) in [
        ("up", "../outside".into()),
        ("absolute", user.path("outside")),
        ("chain", "up".into()),
        ("inside", "real".into()),
        ("loop", "loop".into()),
    ] {
        symlink(target, user.path("work").join(link)).unwrap();
    }
    let update = |folder: &str| {
        format!(
            "- {{uses: yaml-update, config: {{path: {folder}/values.yaml, updates: [{{key: tag, value: new}}]}}}}"
        )
    };
    for folder in [
        "../outside",
        "real/../../outside",
        "up",
        "absolute",
        "chain",
        user.path("outside").to_str().unwrap(),
    ] {
        for step in [
            update(folder),
            format!("- {{uses: copy, config: {{inPath: {folder}, outPath: copied}}}}"),
            format!("- {{uses: copy, config: {{inPath: real, outPath: {folder}/copied}}}}"),
            format!("- {{uses: delete, config: {{path: {folder}/values.yaml}}}}"),
            format!("- {{uses: git-clear, config: {{path: {folder}}}}}"),
        ] {
            user.steps(&step).exits(1).says("outside the workspace");
        }
    }
    user.steps(&update("loop"))
        .exits(1)
        .says("loop of symbolic links");
    user.steps("- {uses: copy, config: {inPath: real, outPath: real/.git/hooks}}")
        .exits(1)
        .says("inside .git");
    user.steps("- {uses: delete, config: {path: up}}").exits(0);
    assert_eq!(
        tree(&user.path("outside"))
            .into_values()
            .collect::<Vec<_>>(),
        [b"tag: old\n"]
    );

    user.steps(&update("inside")).exits(0);
    assert_eq!(user.read("work/real/values.yaml"), "tag: new\n");
}

#[test]
fn a_step_that_fails_halfway_changes_no_file() {
    let user = User::new();
    ["in/a", "in/z", "out/z/file"]
        .iter()
        .for_each(|file| user.write(&format!("work/{file}"), ""));
    user.steps("- {uses: copy, config: {inPath: in, outPath: out}}")
        .exits(1)
        .says("the file in/z over the folder out/z");
    assert_eq!(names(&user), ["in/a", "in/z", "out/z/file"]);
}

#[test]
fn yaml_parse_gives_typed_outputs_and_loses_no_digit() {
    let user = User::new();
    user.write(
        "work/a.yaml",
        "appVersion: 1.10\nreplicas: 3\nvalues: [{name: a}, {name: b}]\n---\nreplicas: 9\n",
    );
    let parse = |expression: &str| {
        user.steps(&format!("- {{uses: yaml-parse, as: it, config: {{path: a.yaml, outputs: [{{name: out, fromExpression: '{expression}'}}]}}}}"))
    };
    let read = parse("[appVersion, replicas + 1, map(values, .name)]")
        .exits(0)
        .json();
    assert_eq!(read["outputs"]["it"]["out"], json!(["1.10", 4, ["a", "b"]]));
    parse("replica").exits(1).says("did you mean `replicas`");
}

#[test]
fn literals_keep_their_type_and_string_fields_their_text() {
    let user = User::new();
    user.write("work/a.yaml", "cpu: low\n");
    user.write("work/kustomization.yaml", "resources: []\n");
    user.steps(
        "- {uses: yaml-update, config: {path: a.yaml, updates: [{key: cpu, value: 0.50}]}}\n\
         - {uses: kustomize-set-image, config: {path: ., images: [{image: app, tag: 1.10}]}}",
    )
    .exits(0);
    assert_eq!(user.read("work/a.yaml"), "cpu: 0.50\n");
    assert_eq!(
        user.read("work/kustomization.yaml"),
        "resources: []\nimages:\n- name: app\n  newTag: \"1.10\"\n"
    );
}

#[test]
fn a_misspelt_variable_writes_nothing() {
    let user = User::new();
    user.write("work/a.yaml", "tag: old\n");
    user.steps("- {uses: yaml-update, config: {path: a.yaml, updates: [{key: tag, value: '${{ vars.tagg }}'}]}}")
        .exits(1)
        .says("the expression for `tag` gave nil");
    user.steps("- {uses: yaml-update, config: {path: a.yml, updates: [{key: tag, value: x}]}}")
        .exits(1)
        .says("a.yml does not exist; did you mean `a.yaml`?");
    assert_eq!(user.read("work/a.yaml"), "tag: old\n");
}

#[test]
fn each_format_has_its_update_and_parse_steps() {
    for (format, text) in [
        ("json", "{\"a\": {\"n\": 1}} // note\n"),
        ("toml", "[a]\nn = 1 # note\n"),
        ("hcl", "a {\n  n = 1 # note\n}\n"),
    ] {
        let user = with_files(&[("file", text)]);
        let steps = |key: &str| {
            user.steps(&format!(
                "- {{uses: {format}-parse, as: it, config: {{path: file, outputs: [{{name: n, fromExpression: a.n}}]}}}}\n\
                 - {{uses: {format}-update, config: {{path: file, updates: [{{key: {key}, value: '${{{{ outputs.it.n + 1 }}}}'}}]}}}}"
            ))
        };
        steps("a.n").exits(0);
        assert_eq!(user.read("work/file"), text.replace('1', "2"));
        steps("a.m").exits(i32::from(format != "json"));
    }
}

#[test]
fn yaml_merge_can_pass_over_missing_layers() {
    let user = with_files(&[
        ("a.yaml", "# kept\nx: 1\ny: 2\n"),
        ("b.yaml", "y: null\nz: '1.10'\n"),
        ("bad.yaml", "a: [\n"),
    ]);
    let merge = |options: &str| {
        user.steps(&format!(
            "- {{uses: yaml-merge, config: {{outFile: out.yaml, {options}}}}}"
        ))
    };
    merge("inFiles: [a.yaml, absent.yaml, b.yaml]")
        .exits(1)
        .says("absent.yaml does not exist");
    merge("inFiles: [absent.yaml, a.yaml, bad.yaml], ignoreMissingFiles: true")
        .exits(1)
        .says("bad.yaml:");
    merge("inFiles: [absent.yaml], ignoreMissingFiles: true").exits(0);
    assert_eq!(user.read("work/out.yaml"), "");
    merge("inFiles: [a.yaml, absent.yaml, b.yaml], ignoreMissingFiles: true").exits(0);
    assert_eq!(
        user.read("work/out.yaml").replace('\'', "\""),
        "# kept\nx: 1\nz: \"1.10\"\n"
    );
}

#[test]
fn file_write_replaces_only_when_told_to() {
    let user = User::new();
    let write =
        |options: &str| user.steps(&format!("- {{uses: file-write, config: {{{options}}}}}"));
    let mode = || user.mode("work/a/b");
    write("path: a/b, contents: '${{ asYAML({a: 1}) }}'").exits(0);
    assert_eq!((user.read("work/a/b").as_str(), mode()), ("a: 1\n", 0o600));
    write("path: a/b, contents: ''")
        .exits(1)
        .says("`overwrite: true`");
    write("path: a/b, contents: '', overwrite: true, permissions: 0755")
        .exits(1)
        .says("not an octal mode within 0664");
    write("path: a/b, contents: '', overwrite: true, permissions: 0640").exits(0);
    assert_eq!((user.read("work/a/b").as_str(), mode()), ("", 0o640));
    symlink("a", user.path("work/link")).unwrap();
    write("path: link/c, contents: ''")
        .exits(1)
        .says("symbolic link");
}
