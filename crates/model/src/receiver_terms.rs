//! What a generic receiver's expressions can read and call. The server answers, and `validate` checks.

use towpath_expr::{Glossary, Term};

use crate::url::{self, ImageReference};

pub enum ReceiverVariable {
    Request,
    Parameters,
}

pub const RECEIVER_VARIABLES: Glossary<ReceiverVariable> = Glossary(&[
    Term {
        usage: "request",
        meaning: "its `body` is the JSON, or the fields of a form",
        example: ("request.body.image", r#""registry.example/ferry:1.10""#),
        answer: ReceiverVariable::Request,
    },
    Term {
        usage: "params",
        meaning: "the action's `parameters`",
        example: ("params.team", r#""shop""#),
        answer: ReceiverVariable::Parameters,
    },
]);

pub const RECEIVER_FUNCTIONS: Glossary<fn(&str) -> String> = Glossary(&[
    Term {
        usage: "normalizeGit(url)",
        meaning: "a git repository's address in one spelling",
        example: (
            r#"normalizeGit("https://git.example/Acme/ferry.git")"#,
            r#""https://git.example/acme/ferry""#,
        ),
        answer: url::git,
    },
    Term {
        usage: "normalizeImage(reference)",
        meaning: "the same for an image, without its tag or digest",
        example: (
            "normalizeImage(request.body.image)",
            r#""registry.example/ferry""#,
        ),
        answer: |it| url::image(ImageReference::parse(it).repository),
    },
    Term {
        usage: "normalizeChart(url)",
        meaning: "the same for a chart repository",
        example: (
            r#"normalizeChart("oci://registry.example/charts/ferry")"#,
            r#""registry.example/charts/ferry""#,
        ),
        answer: url::chart,
    },
]);
