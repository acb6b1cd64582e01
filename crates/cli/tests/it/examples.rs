//! Each of `examples/`, run as its README says.

use towpath_testkit::repo::hermetic_git;
use towpath_testkit::{Image, Registry, tools};

use crate::docs::Reader;
use crate::support::*;

struct Example(User);

impl Example {
    fn prepare(name: &str) -> Self {
        let user = User::new();
        tools::run(
            user.program(concat!(
                env!("CARGO_MANIFEST_DIR"),
                "/../../examples/prepare.sh"
            ))
            .args([name, "try"]),
        );
        Self::checked(user)
    }

    /// For someone with the example in the folder `try`.
    fn checked(user: User) -> Self {
        let example = Self(user);
        example.towpath("validate --strict");
        let manifests = example.0.read("try/towpath.yaml");
        let mut pipelines = manifests
            .split("---")
            .filter(|it| it.contains("kind: Pipeline"));
        assert!(pipelines.all(|pipeline| pipeline.lines().count() < 30));
        example
    }

    fn towpath(&self, arguments: &str) -> Ran {
        finish(
            self.0
                .program(BINARY)
                .current_dir(self.0.path("try"))
                .args(arguments.split_whitespace())
                .spawn()
                .unwrap(),
        )
        .exits(0)
    }

    fn git(&self, folder: &str, arguments: &str) -> String {
        tools::run(
            hermetic_git()
                .current_dir(self.0.path("try").join(folder))
                .args(arguments.split(' ')),
        )
    }

    /// Commits a file in `app/`, and pushes. Returns the start of the commit's id.
    fn release(&self, file: &str, text: &str) -> String {
        self.0.write(&format!("try/app/{file}"), text);
        for command in ["add --all", "commit -m change", "push"] {
            self.git("app", command);
        }
        self.git("app", "rev-parse HEAD")[..7].to_owned()
    }

    fn deployed(&self, file: &str) -> String {
        self.git("deploy", "pull");
        self.0.read(&format!("try/deploy/{file}"))
    }

    /// Promotes, and checks that one piece of one file changed and nothing else.
    fn changes(&self, options: &str, file: &str, old: &str, new: &str) {
        let before = self.0.read(&format!("try/deploy/{file}"));
        self.towpath(&format!("promote prod {options}"));
        self.git("deploy", "pull");
        assert!(before.contains(old));
        assert_eq!(
            self.0.read(&format!("try/deploy/{file}")),
            before.replacen(old, new, 1)
        );
        assert_eq!(self.git("deploy", "diff --name-only HEAD~").trim(), file);
    }
}

#[test]
fn a_chart_is_mirrored_whenever_its_folder_changes() {
    let user = User::new();
    user.link("examples");
    let mut reader = Reader::of("examples/README.md", &user);
    reader.relocate("/tmp/try", "try");
    reader.run_from("examples/prepare.sh");
    drop(reader);
    let example = Example::checked(user);
    let mut mirrored = tree(&example.0.path("try/deploy/charts/ferry"));
    assert!(mirrored.remove("values-prod.yaml").is_some());
    assert_eq!(mirrored, tree(&example.0.path("try/app/chart")));

    let release = |file: &str, text: &str| {
        example.release(file, text);
        example.towpath("refresh")
    };
    release("main.go", "package main\n").prints("nothing new");
    release(
        "chart/Chart.yaml",
        "apiVersion: v2\nname: ferry\nversion: 1.2.0\n",
    )
    .prints("new Freight");
    example.changes("", "charts/ferry/Chart.yaml", "1.1.0", "1.2.0");
}

#[test]
fn a_terraform_module_follows_its_tags() {
    let example = Example::prepare("terraform-module");
    example.changes("", "prod/main.tf", "1.0.0", "1.1.0");
    let message = example.git("deploy", "log -1 --format=%B");
    assert!(
        message.starts_with("Updated prod/main.tf\n\n- module.network.version: 1.0.0 -> 1.1.0\n"),
        "{message}"
    );
}

#[test]
fn one_item_of_a_custom_resource_gets_the_freights_tag() {
    Example::prepare("custom-resource").changes(
        "--freight 2.10",
        "fleet.yaml",
        "boat:2.9",
        "boat:2.10",
    );
}

#[test]
fn an_applicationset_gets_a_chart_version() {
    Example::prepare("applicationset").changes(
        "--freight 3.2.0",
        "apps.yaml",
        "prod, version: 3.1.3",
        "prod, version: 3.2.0",
    );
}

#[test]
fn two_services_share_a_template() {
    let example = Example::prepare("shared-template");
    let values = |service: &str, commit: &str, replicas: u8| {
        format!(
            "image:\n  repository: registry.example/{service}\n  tag: sha-{commit}\nreplicas: {replicas}\n"
        )
    };
    let mut ferry_in_prod = values("ferry", "0000000", 1);
    for release in ["one", "two"] {
        let ferry = example.release("ferry/main.go", release);
        let tickets = example.release("tickets/main.go", release);
        example.towpath("run");
        assert_eq!(
            example.deployed("ferry/dev.yaml"),
            values("ferry", &ferry, 1)
        );
        assert_eq!(example.deployed("ferry/prod.yaml"), ferry_in_prod);
        assert_eq!(
            example.deployed("tickets/prod.yaml"),
            values("tickets", &tickets, 2)
        );
        example.towpath("promote ferry-prod");
        ferry_in_prod = values("ferry", &ferry, 6);
        assert_eq!(example.deployed("ferry/prod.yaml"), ferry_in_prod);
    }
}

#[test]
fn dev_follows_any_branch_once_its_image_exists() {
    if !tools::require(&["crane"]) {
        return;
    }
    let (example, registry) = (Example::prepare("any-branch"), Registry::crane());
    let manifests = example.0.read("try/towpath.yaml");
    let manifests = manifests.replace("localhost:5000", &registry.host());
    example.0.write("try/towpath.yaml", manifests);
    let runs = |commit: &str, branch: &str| {
        example.towpath("run");
        let (file, end) = (
            example.deployed("dev.yaml"),
            format!("sha-{commit}\nbranch: {branch}\n"),
        );
        assert!(file.ends_with(&end), "{file}");
    };

    let mut before = ("0000000".to_owned(), "main");
    for branch in ["feat/search", "fix/login"] {
        example.git("app", &format!("checkout -b {branch}"));
        example.git("app", &format!("push -u origin {branch}"));
        let commit = example.release("main.go", branch);
        runs(&before.0, before.1);
        example
            .towpath("refresh")
            .prints(&format!("{commit}  waiting for the image"));
        registry.push("ferry", &Image::new(&format!("sha-{commit}")));
        runs(&commit, branch);
        before = (commit, branch);
    }
    example.git("app", "push origin :fix/login");
    runs(&before.0, before.1);
}

#[test]
fn environment_branches_follow_the_highest_release_branch() {
    let example = Example::prepare("release-branch");
    let at =
        |stage: &str| example.git("app", &format!("ls-remote origin env/{stage}"))[..7].to_owned();
    let commits = ["release/1.9", "release/1.10"].map(|branch| {
        example.git("app", &format!("checkout -b {branch}"));
        example.git("app", &format!("push -u origin {branch}"));
        let commit = example.release("main.go", branch);
        example.towpath("run");
        example.towpath("promote prod");
        assert_eq!([at("staging"), at("prod")], [&*commit; 2]);
        commit
    });

    example.git("app", "checkout release/1.9");
    example.release("main.go", "a backport");
    example.towpath("run").prints("nothing new");
    example.towpath("rollback prod");
    assert_eq!([at("prod"), at("staging")], commits);
}

#[test]
fn a_canary_takes_ten_buckets_in_order() {
    let example = Example::prepare("canary");
    let mut expected = example.deployed("traffic.yaml");
    for (old, new, tag) in [
        ("v1-0-0", "v1-1-0", "v1.1.0"),
        ("v1-1-0", "v1-2-0", "v1.2.0"),
    ] {
        example.git("app", &format!("push origin main:refs/tags/{tag}"));
        let promotions = example.towpath("run -o json").json()["promotions"].clone();
        let buckets: Vec<_> = (1..=10).map(|n| format!("ferry-bucket-{n}")).collect();
        assert_eq!(column(&promotions, "stage"), buckets);

        expected = expected.replace(&format!("subset: {old}"), &format!("subset: {new}"));
        expected += &format!("    - name: {new}\n      labels:\n        version: {tag}\n");
        assert_eq!(example.deployed("traffic.yaml"), expected);
        let after_three = example.git("deploy", "show HEAD~7:traffic.yaml");
        assert_eq!(after_three.matches(&format!("subset: {new}")).count(), 3);
    }
}

#[test]
fn flags_go_out_ring_by_ring() {
    let example = Example::prepare("flag-rings");
    let rings_with = |flag: &str| {
        let has_flag = |ring: &&str| {
            example
                .deployed(&format!("rings/{ring}.yaml"))
                .contains(flag)
        };
        ["staff", "friendly", "everyone"]
            .into_iter()
            .filter(has_flag)
            .collect::<Vec<_>>()
    };
    for flag in ["newSearch: true", "darkMode: true"] {
        example.towpath("run");
        assert_eq!(rings_with(flag), ["staff"]);
        example.towpath("promote friendly");
        assert_eq!(rings_with(flag), ["staff", "friendly"]);
        example.towpath("promote everyone");
        assert_eq!(rings_with(flag), ["staff", "friendly", "everyone"]);
        let flags =
            format!(r#"{{"flags": {{"newSearch": true, "darkMode": true}}, "after": "{flag}"}}"#);
        example.release("flags.json", &flags);
    }
    assert_eq!(
        example.deployed("rings/everyone.yaml"),
        "# All other users.\naudience: \"*\"\nflags:\n  newSearch: true\n  darkMode: true\n"
    );
}

#[test]
fn each_feature_branch_has_a_preview_until_it_is_deleted() {
    let example = Example::prepare("previews");
    example.git("app", "switch --create feat/search");
    example.git("app", "push --set-upstream origin feat/search");
    let folder = || {
        example.towpath("run");
        example.git("deploy", "pull");
        let mut files = tree(&example.0.path("try/deploy/previews"));
        files.remove("README.md");
        Vec::from_iter(files.into_values().map(|it| String::from_utf8(it).unwrap()))
    };
    for release in ["one", "two"] {
        let commit = example.release("main.go", release);
        let files = folder();
        assert_eq!(files.len(), 1);
        assert!(files[0].contains(&format!("tag: sha-{commit}\n")));
        assert!(files[0].contains("host: feat-search-"));
    }
    example.git("app", "push origin --delete feat/search");
    assert!(folder().is_empty());
}

#[test]
fn cue_renders_a_patched_value_to_a_branch() {
    if !tools::require(&["cue"]) {
        return;
    }
    let example = Example::prepare("cue");
    example
        .towpath("plan prod")
        .prints("image: registry.example/ferry:v1.1.0");
    let rendered = |command: &str| {
        example.towpath(command);
        example.git("deploy", "fetch");
        example.git("deploy", "show origin/stage/prod:deployment.yaml")
    };
    let first = rendered("promote prod");
    example.git("app", "push origin main:refs/tags/v1.2.0");
    assert_eq!(rendered("promote prod"), first.replace("v1.1.0", "v1.2.0"));
    assert_eq!(rendered("rollback prod"), first);
}

#[test]
fn a_module_built_with_go_runs_from_a_file_and_from_a_registry() {
    if !tools::require(&["go", "crane", "oras"]) {
        return;
    }
    let user = User::new();
    user.link("examples");
    let mut reader = Reader::of("docs/reference/modules.md", &user);
    reader.relocate("/tmp/try", "try");
    (reader.run_from("examples/prepare.sh"))
        .prints("+- v1.1.0 in ferry-prod")
        .says("starting repo/notes/CHANGELOG.md");
    let registry = Registry::crane();
    reader.replace("registry.example", &registry.host());
    reader.replace("oras push", "oras push --plain-http");
    let pushed = reader.run("oras push").stdout;
    let digest = pushed.lines().find_map(|it| it.strip_prefix("Digest: "));
    reader.replace("sha256:4f0c…", digest.unwrap());
    let pinned = reader.block("  module:");
    drop(reader);
    let example = Example::checked(user);
    assert_eq!(
        example.deployed("notes/CHANGELOG.md"),
        "- v1.1.0 in ferry-prod\n"
    );
    assert_eq!(
        example.git("deploy", "log -1 --format=%s"),
        "Note v1.1.0 in ferry-prod"
    );

    let manifests = example
        .0
        .read("try/towpath.yaml")
        .replace("  module: ./changelog.wasm\n", &pinned);
    example.0.write("try/towpath.yaml", manifests);
    std::fs::remove_file(example.0.path("try/changelog.wasm")).unwrap();
    example.git("app", "push origin main:refs/tags/v1.2.0");
    example.towpath("promote prod --restricted");
    assert_eq!(
        example.deployed("notes/CHANGELOG.md"),
        "- v1.2.0 in ferry-prod\n- v1.1.0 in ferry-prod\n"
    );
}

#[test]
fn kustomize_calls_set_image_as_a_function() {
    if !tools::require(&["kustomize"]) {
        return;
    }
    let example = Example::prepare("kustomize-function");
    example
        .0
        .install("towpath", &format!("exec '{BINARY}' \"$@\""));
    example.changes("", "set-image.yaml", "v1.0.1", "v1.1.0");
    let arguments = [
        "build",
        "--enable-alpha-plugins",
        "--enable-exec",
        "try/deploy",
    ];
    let built = tools::run(example.0.program("kustomize").args(arguments));
    assert_eq!(
        built.trim_end(),
        "apiVersion: ferry.example/v1\nkind: InstanceList\nmetadata:\n  name: crossings\nspec:\n  instances:\n  \
         - image: registry.example/ferry:v1.1.0\n    name: north\n  - image: registry.example/ferry:v1.0.0\n    name: south"
    );
}

#[test]
fn tofu_plans_applies_and_rolls_back_and_its_state_only_moves_on() {
    if !tools::require(&["tofu"]) {
        return;
    }
    let example = Example::prepare("opentofu");
    (example.towpath("plan prod"))
        .says("terraform_data.ferry will be created")
        .prints("+image_tag = \"v1.1.0\"")
        .prints("apply the saved plan src/prod/tfplan");
    let state = |command: &str| {
        example.towpath(command);
        serde_json::from_str::<serde_json::Value>(&example.deployed("prod/terraform.tfstate"))
            .unwrap()
    };
    let first = state("promote prod");
    assert_eq!(
        example.git("deploy", "show --name-only --format=%s"),
        "Deploy v1.1.0\n\nprod/release.auto.tfvars\nprod/terraform.tfstate"
    );
    example.git("app", "push origin main:refs/tags/v1.2.0");
    let second = state("promote prod");
    assert_eq!(
        second["outputs"]["image"]["value"],
        "registry.example/ferry:v1.2.0"
    );
    (example.towpath("history prod -o json")).prints(r#""image": "registry.example/ferry:v1.2.0""#);
    let third = state("rollback prod");
    assert_eq!(third["resources"], first["resources"]);
    assert!(third["serial"].as_u64() > second["serial"].as_u64());
    assert!(
        example
            .deployed("prod/release.auto.tfvars")
            .contains("v1.1.0")
    );
}
