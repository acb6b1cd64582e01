//! Each of `examples/`, run as its README says.

use towpath_testkit::repo::hermetic_git;
use towpath_testkit::tools;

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
        let example = Self(user);
        example.towpath("validate --strict");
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
    let example = Example::prepare("chart-mirror");
    example.towpath("promote prod");
    example.git("deploy", "pull");
    let mut mirrored = tree(&example.0.path("try/deploy/charts/ferry"));
    assert!(mirrored.remove("values-prod.yaml").is_some());
    assert_eq!(mirrored, tree(&example.0.path("try/app/chart")));

    let release = |file: &str, text: &str| {
        example.0.write(&format!("try/app/{file}"), text);
        ["add --all", "commit -m change", "push"]
            .iter()
            .for_each(|command| drop(example.git("app", command)));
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
