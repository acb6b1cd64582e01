//! `towpath fn`

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Subcommand};
use towpath_model::{Parse, Parsed, Size};

use super::Preview;

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum FnCommand {
    /// Run the functions of a package's Kptfiles
    Render(Render),
    /// Run one function on a folder
    Eval(Box<Eval>),
    /// Be a KRM function: read a ResourceList, and print the result
    Run {
        /// A native function [default: the one that the functionConfig's kind or name tells]
        name: Option<String>,
    },
}

#[derive(Args)]
pub(crate) struct Render {
    /// A variable for the Kptfiles, which outranks the environment's; repeatable
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = pair)]
    pub(crate) vars: Vec<(String, String)>,
    /// Leave each ${VAR} in the Kptfiles as it is
    #[arg(long, conflicts_with = "vars")]
    pub(crate) no_substitute: bool,
    /// Save the filled-in Kptfiles there
    #[arg(long, value_name = "FILE", conflicts_with_all = ["diff", "check"])]
    pub(crate) save_kptfile: Option<PathBuf>,
    /// Run such a file instead of the package's Kptfiles
    #[arg(long, value_name = "FILE", conflicts_with_all = ["vars", "no_substitute"])]
    pub(crate) kptfile: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) running: Running,
}

#[derive(Args)]
#[command(group = clap::ArgGroup::new("function").args(["image", "exec"]).required(true))]
pub(crate) struct Eval {
    #[command(flatten)]
    pub(crate) running: Running,
    /// A native function, or an image that --map names
    #[arg(short, long)]
    pub(crate) image: Option<String>,
    /// A program and its arguments
    #[arg(long, value_name = "COMMAND")]
    pub(crate) exec: Option<String>,
    /// A file with its config
    #[arg(long, value_name = "FILE", conflicts_with = "data")]
    pub(crate) fn_config: Option<PathBuf>,
    /// Only resources that match, as in kind=Deployment,labels.app=web; repeatable
    #[arg(long, value_name = "KEY=VALUE,...", value_parser = selector)]
    pub(crate) select: Vec<towpath_krm::Selector>,
    /// Not those that match; repeatable
    #[arg(long, value_name = "KEY=VALUE,...", value_parser = selector)]
    pub(crate) exclude: Vec<towpath_krm::Selector>,
    /// Run it as a validator, which changes nothing
    #[arg(long)]
    pub(crate) validator: bool,
    /// Its config, as the data of a ConfigMap
    #[arg(last = true, value_name = "KEY=VALUE", value_parser = pair)]
    pub(crate) data: Vec<(String, String)>,
}

#[derive(Args)]
pub(crate) struct Running {
    /// The package
    #[arg(default_value = ".")]
    pub(crate) dir: PathBuf,
    /// What to run for an image: a command, FILE.wasm, oci://..., native:NAME or skip; repeatable
    #[arg(long = "map", value_name = "IMAGE=WHAT", value_parser = pair)]
    pub(crate) mappings: Vec<(String, String)>,
    /// A variable for the functions' environment, with your own value unless one is given; repeatable
    #[arg(short, long, value_name = "NAME[=VALUE]")]
    pub(crate) env: Vec<String>,
    /// How long each function may take [default: 10m]
    #[arg(long, value_name = "DURATION", value_parser = <Duration as Parse>::parse)]
    pub(crate) timeout: Option<Duration>,
    /// Raise a limit on each function: memory, outputs or log; repeatable
    #[arg(long = "limit", value_name = "NAME=SIZE", value_parser = limit)]
    pub(crate) limits: Vec<(Limit, Parsed<Size>)>,
    #[command(flatten)]
    pub(crate) preview: Preview,
}

#[derive(Clone, Copy)]
pub(crate) enum Limit {
    Memory,
    Outputs,
    Log,
}

fn pair(text: &str) -> Result<(String, String), String> {
    let (name, value) = (text.split_once('=').filter(|it| !it.0.is_empty()))
        .ok_or("it must be a name, `=` and a value")?;
    Ok((name.to_owned(), value.to_owned()))
}

fn limit(text: &str) -> Result<(Limit, Parsed<Size>), String> {
    let (name, size) = pair(text)?;
    let limit = match name.as_str() {
        "memory" => Limit::Memory,
        "outputs" => Limit::Outputs,
        "log" => Limit::Log,
        _ => return Err("the limits are memory, outputs and log".to_owned()),
    };
    Ok((limit, Parsed::new(&size)?))
}

fn selector(text: &str) -> Result<towpath_krm::Selector, String> {
    let mut selector = towpath_krm::Selector::default();
    for entry in text.split(',') {
        let (key, value) = pair(entry)?;
        match (key.as_str(), key.split_once('.')) {
            (_, Some(("labels", key))) => _ = selector.labels.insert(key.to_owned(), value),
            (_, Some(("annotations", key))) => {
                _ = selector.annotations.insert(key.to_owned(), value)
            }
            _ if value.is_empty() => return Err(format!("`{key}` has no value")),
            ("apiVersion", _) => selector.api_version = value,
            ("kind", _) => selector.kind = value,
            ("name", _) => selector.name = value,
            ("namespace", _) => selector.namespace = value,
            _ => return Err(
                "the keys are apiVersion, kind, name, namespace, labels.KEY and annotations.KEY"
                    .to_owned(),
            ),
        }
    }
    Ok(selector)
}
