//! KRM functions: `fn` and `kpt-render`, with real processes.

mod faults;
mod kptfiles;
pub(crate) mod modules;
mod promoting;
mod serving;
mod writing_back;

use crate::support::*;

pub(crate) const APP: &str = "\
# The ferry.
apiVersion: apps/v1
kind: Deployment
metadata:
    name: ferry   # not ferry-app
    labels: {tier: web}

spec:
    replicas: 1 # enough
    template:
        spec:
            containers:
            -   name: 'ferry'
                image: ferry:v0
";

pub(crate) fn kptfile(pipeline: &str) -> String {
    format!(
        "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: shop\npipeline: {pipeline}\n"
    )
}

fn config_map(name: &str, data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\ndata:\n  {data}\n")
}

/// A user with [`APP`] in the package `work`.
fn package(pipeline: &str) -> User {
    with_files(&[("Kptfile", &kptfile(pipeline)), ("app.yaml", APP)])
}

/// Runs a command that must fail, and leave the package as it is.
#[track_caller]
fn refused(user: &User, arguments: &str) -> Ran {
    let before = tree(&user.path("work"));
    let ran = user.run(arguments).exits(1);
    assert_eq!(tree(&user.path("work")), before);
    ran
}
