//! Secrets in variables, which the program prints in forms of its own.

use super::*;

/// Nothing here is `sensitive`, and the output would be refused if `plain` were.
const USES: &str = r#"
variable "plain" {}
variable "json" {}
variable "typed" { type = map(string) }
variable "filed" {}
resource "terraform_data" "plain" { input = var.plain }
resource "terraform_data" "json" { input = var.json }
resource "terraform_data" "mixed" {
  input = { typed = var.typed, list = [var.filed], text = "tag: ${var.tag}\nkey: ${var.plain}\n" }
}
output "url" { value = "db://${var.plain}/app" }
"#;

#[test]
fn neither_the_parts_of_a_secret_nor_its_value_before_a_rotation_are_shown() {
    let Some(infra) = Infra::new(USES) else {
        return;
    };
    let Infra { user, repo } = &infra;
    let state = user.path("kept.tfstate");
    let backend = format!("terraform {{\nbackend \"local\" {{ path = {state:?} }}\n}}\n");
    repo.commit("backend", &[("infra/backend.tf", &backend)]);

    let of = |key: &str| format!("${{{{ secret('s').{key} }}}}");
    let file = json!({"uses": "file-write", "config": {"path": "src/infra/s.auto.tfvars", "contents": of("file")}});
    let declare = |age: &str, steps: &str| {
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, "stringData": {
            "plain": format!("quince{age}-plain"),
            "json": json!({"user": "svc", "keys": [format!("quince{age}-json\nquince{age}-line")]}).to_string(),
            "typed": format!("{{ key = \"quince{age}-typed\" }}"),
            "file": format!("filed = \"quince{age}-filed\"\n"),
        }});
        let vars =
            ["plain", "json", "typed"].map(|it| json!({"name": it, "value": of(it)}).to_string());
        let steps = steps.replace(r#""vars":["#, &format!(r#""vars":[{},"#, vars.join(",")));
        let dev = stage(
            "dev",
            "direct: true",
            &format!("{}- {file}\n{steps}", clone(&repo.url())),
        );
        user.declare(&[
            &releases("app", &["v1", "v2"]),
            &dev,
            &format!("{secret}\n"),
        ]);
    };

    declare("first", &infra.plan_and_apply());
    user.ok("promote dev --freight v1")
        .says("jsonencode(")
        .hides("quince");
    // What stands beside a secret that stays is still shown.
    user.ok("plan dev --freight v2")
        .says("- tag: v1")
        .hides("quince");

    declare("second", &infra.plan_and_apply());
    user.ok("promote dev --freight v2")
        .says(r#""***" -> "***""#)
        .hides("quince");
    declare("third", &infra.step("apply", json!({})));
    user.ok("promote dev --freight v1")
        .says(r#""***" -> "***""#)
        .hides("quince");

    assert!(user.read("kept.tfstate").contains("quincethird-typed"));
    user.ok("history dev --logs").hides("quince");
    for age in ["first", "second", "third"] {
        user.assert_nothing_holds(&format!("quince{age}"));
    }
}
