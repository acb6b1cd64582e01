use std::fs;

use serde_json::json;
use towpath_testkit::repo::Repo;

use crate::support::*;

#[test]
fn the_revision_comes_from_the_freight_and_settings_from_the_project() {
    let repo = Repo::new();
    let template = "sha: ${GIT_SHA_SHORT}\ntag: ${IMAGE_TAG}\nwhere: ${PROJECT}/${STAGE}/${GIT_BRANCH}/${GIT_TAG:-none}\nsize: ${SIZE}\nzone: ${ZONE}\nkey: ${KEY}\n";
    repo.commit(
        "start",
        &[
            ("base/app.yaml", template),
            ("base/run.sh", "echo ${HOME}\n"),
        ],
    );
    let freight = "apiVersion: towpath.dev/v1alpha1\nkind: Freight\nalias: it\norigin: {name: app}\n\
        commits: [{repoURL: 'https://git.example/app', id: '1234567890123456789012345678901234567890', branch: main}]\nimages: [{repoURL: app, tag: '7'}]";
    let settings = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\ndata: {SIZE: '3', ZONE: overridden}";
    let step = "\
- uses: substitute
  config:
    path: src/base
    outPath: src/dev
    exclude: ['*.sh']
    vars: {ZONE: 'a: b'}
    substituteFrom: [{kind: ConfigMap, name: settings}, {kind: Secret, name: keys}, {kind: Secret, name: absent, optional: true}]
- {uses: git-commit, config: {path: src, message: render}}
";
    let dev = stage("dev", "direct: true", &(clone(&repo.url()) + step + PUSH));
    let user = User::with(&[
        &releases("app", &[]),
        freight,
        settings,
        &secret("keys", "generic", &json!({"KEY": "planted-key"})),
        &dev,
    ]);
    user.ok("plan dev").prints("+key: ***").hides("planted-key");
    user.ok("promote dev");
    assert_eq!(
        repo.read("main", "dev/app.yaml"),
        "sha: \"1234567\"\ntag: \"7\"\nwhere: default/dev/main/none\nsize: 3\nzone: \"a: b\"\nkey: planted-key\n"
    );
    assert_eq!(
        [
            repo.read("main", "base/app.yaml"),
            repo.read("main", "dev/run.sh")
        ],
        [template, "echo ${HOME}\n"]
    );
}

#[test]
fn every_unset_variable_of_every_file_is_in_one_error() {
    let user = with_files(&[
        ("a.yaml", "a: ${SET}\n"),
        ("b.yaml", "b: ${ONE}\nc: ${TWO}\n"),
        ("c.txt", "${THREE}"),
    ]);
    user.write("work/d.bin", [0xff, b'$', b'{', b'X', b'}']);
    let substitute = |options: &str| {
        user.steps(&format!(
            "- {{uses: substitute, config: {{path: ., vars: {{SET: x}}, {options}}}}}"
        ))
    };
    substitute("")
        .exits(1)
        .says("b.yaml")
        .says("ONE")
        .says("TWO")
        .says("c.txt")
        .says("THREE");
    substitute("substituteFrom: [{kind: ConfigMap, name: absent}]")
        .exits(1)
        .says("there is no ConfigMap `absent`");
    user.run("subst work/a.yaml work/b.yaml work/c.txt")
        .exits(1)
        .says("SET")
        .says("TWO")
        .says("THREE");
    assert_eq!(user.read("work/a.yaml"), "a: ${SET}\n");
    substitute("unset: keep").exits(0);
    assert_eq!(
        [user.read("work/a.yaml"), user.read("work/c.txt")],
        ["a: x\n", "${THREE}"]
    );
    assert_eq!(fs::read(user.path("work/d.bin")).unwrap().len(), 5);
}

#[test]
fn subst_filters_plain_text_unless_it_knows_the_format() {
    let mut user = User::new();
    user.set_env("VALUE", "a\nb: c");
    assert_eq!(
        user.pipe("x: ${VALUE} $HOME ${{ kept }}", &["subst"])
            .exits(0)
            .stdout,
        "x: a\nb: c $HOME ${{ kept }}"
    );
    assert_eq!(
        user.pipe("x: ${VALUE}\n", &["subst", "--format", "yaml"])
            .exits(0)
            .stdout,
        "x: \"a\\nb: c\"\n"
    );
    assert_eq!(user.pipe("${UNSET}", &["subst"]).exits(1).stdout, "");
    user.write("a.json", "{\"x\": \"${VALUE}\"}");
    user.run("subst a.json --check")
        .exits(1)
        .says("a.json would change");
    user.ok("subst a.json");
    assert_eq!(user.read("a.json"), "{\"x\": \"a\\nb: c\"}");
}

#[test]
fn subst_takes_the_revision_from_its_checkout_when_the_environment_has_none() {
    let (repo, mut user) = (Repo::new(), User::new());
    let id = crate::git_warehouses::tag(&repo, "v1.0.0");
    repo.git(&[
        "remote",
        "set-url",
        "origin",
        "https://bot:planted@git.example/app.git",
    ]);
    user.set_env("GIT_DIR", repo.work_path().join(".git"));
    let template =
        "${GIT_SHA::8} ${GIT_SHA_SHORT} ${GIT_BRANCH:-none} ${GIT_TAG:-none} ${GIT_URL:-none}";
    assert_eq!(
        user.pipe(template, &["subst"]).exits(0).stdout,
        format!("{id:.8} {id:.7} main v1.0.0 https://git.example/app.git")
    );
    user.set_env("GIT_SHA", "0123456789");
    assert_eq!(
        user.pipe(template, &["subst"]).exits(0).stdout,
        "01234567 0123456 none none none"
    );
}

#[test]
fn a_secret_stays_masked_however_it_is_quoted_or_cut() {
    let repo = Repo::new();
    repo.commit(
        "start",
        &[("a.yaml", "a: '${QUOTED}'\nb: ${TOKEN^^}\nc: ${TOKEN:2}\n")],
    );
    let step = "- {uses: substitute, config: {path: src/a.yaml, outPath: src/out/, substituteFrom: [{kind: Secret, name: keys}]}}\n";
    let keys = secret(
        "keys",
        "generic",
        &json!({"QUOTED": "it's-planted", "TOKEN": "a-planted-token"}),
    );
    let user = User::with(&[
        &releases("app", &["v1"]),
        &keys,
        &stage(
            "dev",
            "direct: true",
            &(clone(&repo.url()) + step + COMMIT + PUSH),
        ),
    ]);
    user.ok("plan dev")
        .prints("b/out/a.yaml")
        .prints("+a: '***'\n+b: ***\n+c: ***\n");
}
