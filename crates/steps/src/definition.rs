//! A step is one config struct and one function. The function's signature is its declaration of
//! effects: it can reach outside only through the handle that it is given.

use std::sync::OnceLock;
use std::time::Duration;

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::Serialize;
use serde::de::DeserializeOwned;
use towpath_model::Parsed;
use towpath_model::data::{self, Data, FieldPath};

use crate::context::Context;
use crate::foresight::{Foresight, Outlook, Vet};
use crate::outcome::{Halt, Outcome};
use crate::outside::{Reader, Writer};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Effects {
    Workspace,
    ReadsOutside,
    WritesOutside,
}

/// What becomes of a step in a rollback. By default a workspace step makes files, and others run.
pub(crate) enum InRollback {
    /// With the earlier Freight.
    Runs,
    /// It may be meant to read what a step that is left out would have made.
    RunsIfItCan,
    /// Undoing commits takes its place, unless a later step deploys files.
    MakesFiles,
    LeftOut,
    /// By one that takes the same config.
    Replaced(Box<Definition>),
}

impl From<Definition> for InRollback {
    fn from(stand_in: Definition) -> Self {
        Self::Replaced(stand_in.into())
    }
}

type Run = dyn Fn(&Data, &mut Context<'_>, &mut Writer<'_>) -> Outcome + Send + Sync;

pub struct Definition {
    pub name: &'static str,
    pub effects: Effects,
    /// Needed on `PATH`.
    pub program: Option<&'static str>,
    /// If it talks to the cluster that its `cluster` names: the groups and kinds of the CRDs that
    /// it always needs there.
    pub crds: Option<&'static [(&'static str, &'static str)]>,
    /// Each output's name and meaning.
    pub outputs: &'static [(&'static str, &'static str)],
    /// Inside a task, its outputs also become the task's.
    pub(crate) speaks_for_task: bool,
    /// No later step can tell that it has run but by its outputs, so a plan can go on without it.
    pub(crate) gives_only_outputs: bool,
    /// The keys of maps in its config are templates too.
    pub(crate) evaluates_keys: bool,
    /// A field of its config that is given as pieces, so that only what was written is markup.
    pub(crate) markup_field: Option<&'static str>,
    /// What it waits for may take days, so it is not polled: a later run asks again.
    pub(crate) waits_between_runs: bool,
    /// For a step whose `retry` gives none.
    pub(crate) timeout: Option<Parsed<Duration>>,
    /// It takes files of the workspace to a cluster, so they count even if no step commits them.
    pub(crate) deploys_files: bool,
    /// It runs programs of the user's, which may change any file.
    pub(crate) runs_programs: bool,
    pub(crate) in_rollback: InRollback,
    pub(crate) foresight: Option<Foresight>,
    vet: Option<Box<Vet>>,
    pub(crate) run: Box<Run>,
    make_schema: fn() -> serde_json::Value,
    schema: OnceLock<serde_json::Value>,
}

pub(crate) trait Config: DeserializeOwned + JsonSchema + 'static {}

impl<C: DeserializeOwned + JsonSchema + 'static> Config for C {}

impl Definition {
    pub(crate) fn workspace<C: Config>(
        name: &'static str,
        run: fn(C, &mut Context<'_>) -> Outcome,
    ) -> Self {
        Self::new(name, Effects::Workspace, move |config, cx, _| {
            run(config, cx)
        })
    }

    pub(crate) fn reads<C: Config>(
        name: &'static str,
        run: fn(C, &mut Context<'_>, &mut Reader<'_>) -> Outcome,
    ) -> Self {
        Self::new(name, Effects::ReadsOutside, move |config, cx, writer| {
            run(config, cx, &mut writer.reader)
        })
    }

    /// The function runs again whenever the workspace is rebuilt, so it must consult its record
    /// and never write twice.
    pub(crate) fn writes<C: Config>(
        name: &'static str,
        run: fn(C, &mut Context<'_>, &mut Writer<'_>) -> Outcome,
    ) -> Self {
        Self::new(name, Effects::WritesOutside, run)
    }

    fn new<C: Config>(
        name: &'static str,
        effects: Effects,
        run: impl Fn(C, &mut Context<'_>, &mut Writer<'_>) -> Outcome + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            effects,
            program: None,
            crds: None,
            outputs: &[],
            speaks_for_task: false,
            gives_only_outputs: false,
            evaluates_keys: false,
            markup_field: None,
            waits_between_runs: false,
            timeout: None,
            deploys_files: false,
            runs_programs: false,
            in_rollback: match effects {
                Effects::Workspace => InRollback::MakesFiles,
                Effects::ReadsOutside | Effects::WritesOutside => InRollback::Runs,
            },
            foresight: None,
            vet: None,
            run: Box::new(move |config, cx, writer| run(decode(config)?, cx, writer)),
            make_schema: || {
                let settings =
                    SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
                settings
                    .into_generator()
                    .into_root_schema_for::<C>()
                    .to_value()
            },
            schema: OnceLock::new(),
        }
    }

    pub(crate) fn needing(self, program: &'static str) -> Self {
        Self {
            program: Some(program),
            ..self
        }
    }

    /// What it waits for there is given five minutes, as in Kargo.
    pub(crate) fn on_cluster(self, crds: &'static [(&'static str, &'static str)]) -> Self {
        Self {
            crds: Some(crds),
            timeout: Parsed::new("5m").ok(),
            ..self.giving_only_outputs()
        }
    }

    /// `look` is asked before an earlier step writes, with a config that lacks `late_fields`.
    pub(crate) fn foreseeing<C: Config>(
        self,
        late_fields: &'static [&'static str],
        look: fn(C, &Outlook<'_>) -> Result<(), Halt>,
    ) -> Self {
        let foresight = Foresight {
            late_fields,
            look: Box::new(move |config, outlook| look(decode(config)?, outlook)),
        };
        Self {
            foresight: Some(foresight),
            ..self
        }
    }

    /// `vet` has the rules that the schema cannot state. It must allow for pending values.
    pub(crate) fn vetting<C: Config>(self, vet: fn(C) -> Result<(), Halt>) -> Self {
        Self {
            vet: Some(Box::new(move |config| decode(config).ok().map(vet))),
            ..self
        }
    }

    pub(crate) fn giving(self, outputs: &'static [(&'static str, &'static str)]) -> Self {
        Self { outputs, ..self }
    }

    pub(crate) fn speaking_for_task(self) -> Self {
        Self {
            speaks_for_task: true,
            ..self.giving_only_outputs()
        }
    }

    pub(crate) fn giving_only_outputs(self) -> Self {
        Self {
            gives_only_outputs: true,
            ..self
        }
    }

    pub(crate) fn evaluating_keys(self) -> Self {
        Self {
            evaluates_keys: true,
            ..self
        }
    }

    pub(crate) fn with_markup_in(self, field: &'static str) -> Self {
        Self {
            markup_field: Some(field),
            ..self
        }
    }

    pub(crate) fn waiting_between_runs(self) -> Self {
        Self {
            waits_between_runs: true,
            ..self
        }
    }

    pub(crate) fn deploying_files(self) -> Self {
        Self {
            deploys_files: true,
            ..self
        }
    }

    pub(crate) fn running_programs(self) -> Self {
        Self {
            runs_programs: true,
            ..self
        }
    }

    pub(crate) fn in_rollback(self, part: impl Into<InRollback>) -> Self {
        Self {
            in_rollback: part.into(),
            ..self
        }
    }

    /// What is wrong with `config`, whatever its pending values turn out to be.
    pub(crate) fn fault_in(&self, config: &Data) -> Option<String> {
        match self.vet.as_ref()?(config)? {
            Err(Halt::Failed(fault)) => Some(fault),
            _ => None,
        }
    }

    /// Whether it can make sense of `config`, pending values and all.
    pub(crate) fn can_read(&self, config: &Data) -> bool {
        self.vet.as_ref().is_some_and(|vet| vet(config).is_some())
    }

    /// The JSON Schema of its config, with no `$ref`s.
    pub(crate) fn schema(&self) -> &serde_json::Value {
        self.schema.get_or_init(self.make_schema)
    }
}

fn decode<C: Config>(config: &Data) -> Result<C, Halt> {
    data::decode(config, &FieldPath::of("config"))
        .strictly()
        .map_err(Halt::failed)
}
