use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use towpath_testkit::repo::Repo;

use crate::support::*;

fn patch(user: &User, patch: &str) -> Ran {
    user.steps(&format!(
        "- {{uses: patch, as: it, config: {{patches: [{{{patch}}}]}}}}"
    ))
}

fn message(ran: Ran) -> String {
    ran.exits(0).json()["outputs"]["it"]["commitMessage"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn one_patch_sets_a_value_in_every_format() {
    let files = [
        ("a.yaml", "\u{feff}app:\r\n  tag: '1.9' # note"),
        ("b.json", "{\"app\": {\"tag\": \"1.9\" /* note */}}"),
        ("c.toml", "[app]\r\ntag = '1.9' # note\r\n"),
        ("d.tfvars", "app = {\n  tag = \"1.9\" # note\n}\n"),
        ("e.properties", "# note\napp.tag = 1.9\n"),
        ("f.txt", "app.tag: 1.9"),
        ("secret/g.yaml", "app: {tag: '1.9'}"),
    ];
    let user = with_files(&files);
    let said = message(patch(
        &user,
        "files: [.], exclude: [/secret], set: {'${{ \"app\" }}.tag': '${{ \"1.10\" }}'}",
    ));
    assert!(
        said.starts_with("Updated 5 files\n\n- a.yaml: app.tag: 1.9 -> 1.10\n"),
        "{said}"
    );
    for (position, (name, text)) in files.into_iter().enumerate() {
        assert_eq!(
            user.read(&format!("work/{name}")),
            if position < 5 {
                text.replace("1.9", "1.10")
            } else {
                text.to_owned()
            }
        );
    }
}

#[test]
fn a_named_file_must_match_and_a_glob_must_match_somewhere() {
    let files = [
        ("a.yaml", "kind: A\ntag: 1\n---\nkind: B\nother: 1\n---\n"),
        ("b.yaml", "kind: C\nother: 1\n"),
    ];
    let user = with_files(&files);
    patch(&user, "files: [a.yaml, b.yaml], set: {tag: 2}")
        .exits(1)
        .says("patches[0]: b.yaml:1:1: nothing matches `tag`");
    patch(&user, "files: ['*.yaml'], set: {tag: 2, tagg: 2}")
        .exits(1)
        .says("a.yaml:1:1: nothing matches `tagg`");
    patch(&user, "files: ['*.yaml'], select: {kind: D}, set: {tag: 2}")
        .exits(1)
        .says("no document matches kind=D");
    patch(&user, "files: ['*.yaml'], select: {kind: C}, set: {tag: 2}")
        .exits(1)
        .says("b.yaml:1:1: nothing matches `tag`");
    patch(&user, "files: [a.yaml, '*.yml'], set: {tag: 2}")
        .exits(1)
        .says("no file matches *.yml");
    assert_eq!(
        message(patch(
            &user,
            "files: [absent.yaml, '*.yml', b.yaml], optional: true, delete: [tag]"
        )),
        "No changes"
    );
    assert_eq!(
        [user.read("work/a.yaml"), user.read("work/b.yaml")],
        files.map(|(_, text)| text)
    );

    patch(&user, "files: ['*.yaml'], set: {tag: 2, other: null}").exits(0);
    assert_eq!(
        user.read("work/a.yaml"),
        "kind: A\ntag: 2\n---\nkind: B\nother: null\n---\n"
    );
    patch(
        &user,
        "files: [a.yaml, new/c.yaml], create: true, set: {n: 1}",
    )
    .exits(0);
    assert_eq!(user.read("work/a.yaml").matches(": 1").count(), 2);
    assert_eq!(user.read("work/new/c.yaml").replace('"', ""), "n: 1\n");
}

#[test]
fn merge_json_patch_and_jq_change_only_what_differs() {
    let text = "# head\nversion: 1.10   # kept\nmode: 0755\nlegacy: true\nrings:\n  - staff # first\nimage: {tag: '7'}\n";
    let expected = text
        .replace("legacy: true\n", "")
        .replace("# first\n", "# first\n  - all\n")
        .replace("'7'", "'8'");
    for operation in [
        "merge: {legacy: null, rings: [staff, all], image: {tag: '${{ 8 }}'}}",
        "jsonPatch: [{op: remove, path: /legacy}, {op: add, path: /rings/-, value: all}, {op: replace, path: /image/tag, value: '8'}]",
        "jq: 'del(.legacy) | .rings += [\"all\"] | .image.tag = \"8\"'",
    ] {
        let user = with_files(&[("a.yaml", text)]);
        let said = message(patch(&user, &format!("files: [a.yaml], {operation}")));
        assert_eq!(user.read("work/a.yaml"), expected);
        assert!(
            ["- legacy: removed", "all (added)", "- image.tag: 7 -> 8"]
                .iter()
                .all(|line| said.contains(line)),
            "{said}"
        );
    }
}

#[test]
fn replace_edits_text_and_never_breaks_a_file_that_parsed() {
    let user = with_files(&[
        ("Dockerfile", "\u{feff}FROM app:v1\r\nRUN true\r\n"),
        ("a.json", "{\"a\": 1}"),
    ]);
    let said = message(patch(
        &user,
        "files: [Dockerfile], replace: {pattern: '^(FROM app):.*$', with: '${1}:${{ \"v2\" }}'}",
    ));
    assert_eq!(
        user.read("work/Dockerfile"),
        "\u{feff}FROM app:v2\r\nRUN true\r\n"
    );
    assert_eq!(said, "Updated Dockerfile\n\n- FROM app:v1 -> FROM app:v2");
    patch(
        &user,
        "files: [Dockerfile], replace: {pattern: '(app):.*', with: '$1v3'}",
    )
    .exits(1)
    .says("no group `1v3`");
    patch(
        &user,
        "files: [Dockerfile], replace: {pattern: absent, with: ''}",
    )
    .exits(1)
    .says("nothing matches the pattern");
    patch(&user, "files: [Dockerfile], set: {a: 1}")
        .exits(1)
        .says("give `format`");
    patch(
        &user,
        "files: [a.json], replace: {pattern: '1', with: '1]'}",
    )
    .exits(1)
    .says("a.json: after the replacement");
}

#[test]
fn malformed_ambiguous_and_oversized_files_are_named_and_nothing_changes() {
    let deep = format!("tag: {}{}", "[".repeat(300), "]".repeat(300));
    for (name, text, expected) in [
        (
            "z.yaml",
            "tag: 1\n{{- if .Values.on }}\nkind: Service\n{{- end }}\n",
            "z.yaml:2:",
        ),
        (
            "z.yaml",
            "tag: 1\nother: 1\ntag: 2\n",
            "z.yaml:3:1: `tag` is ambiguous",
        ),
        ("z.yaml", &deep, "the limit of 256"),
        ("z.json", "{\n\"tag\": }", "z.json:2:"),
        ("z.toml", "tag = 1\n[broken\n", "z.toml:2:"),
        ("z.tf", "tag = 1\nblock {\n", "z.tf:"),
    ] {
        let user = with_files(&[("a.yaml", "tag: 1\n"), (name, text)]);
        patch(&user, "files: ['**/*'], set: {tag: 3}")
            .exits(1)
            .says(expected);
        assert_eq!(user.read("work/a.yaml"), "tag: 1\n");
    }
    let user = with_files(&[]);
    user.write("work/a.yaml", "");
    fs::File::create(user.path("work/a.yaml"))
        .unwrap()
        .set_len((64 << 20) + 1)
        .unwrap();
    patch(&user, "files: [a.yaml], set: {tag: 3}")
        .exits(1)
        .says("a.yaml is larger than the limit of 64 MiB");
}

#[test]
fn fields_that_would_do_nothing_are_refused() {
    let user = with_files(&[("a.yaml", "a: 1\n")]);
    for (fields, expected) in [
        ("set: {a: 2}", "exactly one of `files` and `sourceFiles`"),
        ("files: [a.yaml]", "give one of `set`"),
        (
            "files: [a.yaml], set: {a: 2}, mirror: true",
            "`mirror` goes with `sourceFiles`",
        ),
        (
            "sourceFiles: [a.yaml], set: {a: 2}",
            "`set` goes with `files`",
        ),
        (
            "sourceFiles: [a.yaml], destinationFiles: [b, c]",
            "pair by position",
        ),
        (
            "sourceFiles: [a.yaml], select: {kind: A}",
            "`select` has no effect without `keys`",
        ),
        (
            "files: [a.yaml], merge: {a: '${{ vars.typo }}'}",
            "gave nil",
        ),
        (
            "files: [a.yaml], image: {name: app}",
            "is not in the Freight",
        ),
    ] {
        patch(&user, fields).exits(1).says(expected);
    }
}

#[test]
fn chosen_keys_travel_across_formats() {
    let user = with_files(&[
        ("app.env", "replicas=3\ntag=1.10\n"),
        (
            "base.yaml",
            "debug: on\nlimits: {cpu: 2}\nitems: [{n: 1}, {n: 2}]\n",
        ),
        (
            "prod.json",
            "{\n  \"replicas\": 1, // note\n  \"tag\": \"1.9\",\n  \"debug\": false\n}\n",
        ),
    ]);
    let copy = |source: &str, options: &str| {
        patch(
            &user,
            &format!("sourceFiles: [{source}], destinationFiles: [prod.json], {options}"),
        )
    };
    copy("app.env", "keys: [replicas, tag]").exits(0);
    copy("base.yaml", "keys: [debug]").exits(0);
    assert_eq!(
        user.read("work/prod.json"),
        "{\n  \"replicas\": 3, // note\n  \"tag\": \"1.10\",\n  \"debug\": true\n}\n"
    );
    copy("base.yaml", "keys: [tag]")
        .exits(1)
        .says("base.yaml:1:1: nothing matches `tag`");
    copy("base.yaml", "keys: ['items.*.n']")
        .exits(1)
        .says("several different values");
    copy("base.yaml", "keys: [limits]")
        .exits(1)
        .says("prod.json:1:1: nothing matches `limits`");
    copy(
        "base.yaml",
        "keys: [limits, tag], create: true, optional: true",
    )
    .exits(0);
    assert_eq!(user.json("edit get work/prod.json limits.cpu"), 2);
}

#[test]
fn globs_copy_into_a_folder_and_a_missing_source_empties_nothing() {
    let user = with_files(&[
        ("base/a.yaml", "a"),
        ("base/sub/b.yaml", "b"),
        ("base/c.md", "c"),
        ("prod/old/d.yaml", "d"),
        ("prod/e.md", "e"),
    ]);
    for source in ["bsae", "'base/*.yml'"] {
        patch(
            &user,
            &format!("sourceFiles: [{source}], destinationFiles: [prod], mirror: true"),
        )
        .exits(1);
    }
    patch(
        &user,
        "sourceFiles: ['base/**/*.yaml', base/c.md], destinationFiles: [prod, docs/], mirror: true",
    )
    .exits(0);
    assert_eq!(written(&user, "prod"), ["a.yaml", "e.md", "sub/b.yaml"]);
    assert_eq!(written(&user, "docs"), ["c.md"]);
    assert!(!user.path("work/prod/old").exists());
}

#[test]
fn a_mirror_between_repositories_keeps_binaries_modes_and_links() {
    let (app, deploy) = (Repo::new(), deploy_repo());
    app.commit(
        "start",
        &[
            ("chart/run.sh", "run"),
            ("chart/was-a-folder", "file"),
            ("chart/was-a-file/inner", "inner"),
        ],
    );
    fs::write(
        app.work_path().join("chart/logo.png"),
        [0x89, 0, 0xff, b'\r', b'\n'],
    )
    .unwrap();
    fs::set_permissions(
        app.work_path().join("chart/run.sh"),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    symlink("run.sh", app.work_path().join("chart/link")).unwrap();
    app.commit("more", &[]);
    deploy.commit(
        "old",
        &[
            ("chart/run.sh", "run"),
            ("chart/was-a-folder/inner", ""),
            ("chart/was-a-file", ""),
            ("chart/gone", ""),
        ],
    );

    let mirror = "- {uses: patch, as: it, config: {source: app, path: src, patches: [{sourceFiles: [chart], mirror: true}]}}\n";
    let user = dev_with(
        &(clone(&app.url()).replace("path: src", "path: app")
            + &clone(&deploy.url())
            + mirror
            + COMMIT
            + PUSH),
    );
    let said = || {
        user.json("promote dev")["outputs"]["it"]["commitMessage"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let first = said();
    assert!(
        [
            "- chart/gone: deleted",
            "- chart/logo.png: added",
            "- chart/run.sh: replaced"
        ]
        .iter()
        .all(|line| first.contains(line)),
        "{first}"
    );
    deploy.git(&["pull", "origin", "main"]);
    assert_eq!(
        deploy.git(&["rev-parse", "HEAD:chart"]),
        app.git(&["rev-parse", "HEAD:chart"])
    );
    assert_eq!(said(), "No changes");
}

#[test]
fn an_image_takes_the_freights_tag_in_workloads_and_at_field_specs() {
    let repo = Repo::new();
    let text = "kind: Pod\napiVersion: v1\nspec:\n  ephemeralContainers: [{image: 'IMAGE'}]\n---\nkind: Fleet\nspec:\n  boats: [{hull: 'IMAGE'}]\n---\nkind: Other\nspec:\n  boats: [{hull: 'registry.example/app:v0'}]\n";
    repo.commit(
        "start",
        &[(
            "all.yaml",
            &text.replace("IMAGE", "registry.example/app:v0"),
        )],
    );
    let step = |path: &str| {
        format!(
            "- {{uses: patch, config: {{path: src, patches: [{{files: [all.yaml], image: {{name: registry.example/app, paths: [{{kind: Fleet, path: '{path}'}}]}}}}]}}}}\n"
        )
    };
    dev_with(&(clone(&repo.url()) + &step("spec/boats[]/hul")))
        .run("plan dev")
        .exits(1)
        .says("nothing matches the image's path");
    dev_with(&(clone(&repo.url()) + &step("spec/boats[]/hull") + COMMIT + PUSH)).ok("promote dev");
    assert_eq!(
        repo.read("main", "all.yaml"),
        text.replace("IMAGE", "registry.example/app:v2")
    );
}

#[test]
fn results_that_nobody_can_have_meant_are_refused() {
    let files = [
        ("a.yaml", "mode: 0644\nref: !Ref other\n"),
        ("a.tf", "a = var.x\nsource = \"${local.base}?ref=v1\"\n"),
        ("a.env", "A=\"${HOME}/x\"\n"),
        ("b.json", "{}"),
        (
            "k/kustomization.yaml",
            "images: [{name: app, newTag: v2}]\n",
        ),
        (
            "k/pod.yaml",
            "apiVersion: v1\nkind: Pod\nspec: {containers: [image: app]}\n",
        ),
    ];
    let user = with_files(&files);
    let copy = |source, key| {
        format!("sourceFiles: [{source}], destinationFiles: [b.json], create: true, keys: [{key}]")
    };
    for (fields, expected) in [
        (
            "files: [a.yaml], merge: 'a: 2'".to_owned(),
            "`merge` must be a map",
        ),
        (
            "files: [a.yaml], jq: .typo".to_owned(),
            "replace the whole document",
        ),
        (
            "files: [a.tf], jq: '.b = .a'".to_owned(),
            "only looks like an expression",
        ),
        (
            "files: [a.tf], set: {source: '${local.base}?ref=v2'}".to_owned(),
            "`replace` edits expressions",
        ),
        (
            "files: [k], image: {name: app, newName: mirror/app}".to_owned(),
            "rename it in the kustomization alone",
        ),
        (
            "sourceFiles: [k], destinationFiles: [''], mirror: true".to_owned(),
            "name is empty",
        ),
        (copy("a.yaml", "mode"), "a leading zero"),
        (copy("a.yaml", "ref"), "a YAML tag"),
        (copy("a.tf", "a"), "an HCL expression"),
        (copy("a.env", "A"), "a reference to a variable"),
    ] {
        patch(&user, &fields).exits(1).says(expected);
    }
    assert!(
        files
            .iter()
            .all(|(name, text)| user.read(&format!("work/{name}")) == *text)
    );
}

#[test]
fn a_word_that_may_be_a_boolean_follows_its_destination() {
    let user = with_files(&[
        ("a.yaml", "country: NO\ndebug: on\n"),
        ("b.yaml", "country: SE\ndebug: false\n"),
    ]);
    patch(
        &user,
        "sourceFiles: [a.yaml], destinationFiles: [b.yaml], keys: [country, debug]",
    )
    .exits(0);
    assert_eq!(user.read("work/b.yaml"), "country: \"NO\"\ndebug: true\n");
}
