//! Whether a Stage is shut to all Freight: paused, or outside its promotion windows.

use jiff::{SignedDuration, Timestamp};

use super::{Blocker, Snapshot};
use crate::calendar::{Budget, Exhausted, Schedule};
use crate::{Stage, WindowKind};

/// How far ahead an opening is looked for.
const HORIZON: SignedDuration = SignedDuration::from_hours(5 * 366 * 24);

/// The first of [`freezes`].
pub fn freeze(snapshot: &Snapshot<'_>, stage: &Stage) -> Option<Blocker> {
    freezes(snapshot, stage).next()
}

/// The Stage's pause, and then what its windows say.
pub fn freezes(snapshot: &Snapshot<'_>, stage: &Stage) -> impl Iterator<Item = Blocker> {
    let pause = (snapshot.status(stage.name())).and_then(|status| status.pause.clone());
    let windows = Windows::of(snapshot, stage).and_then(|windows| windows.check(snapshot.now));
    pause.map(Blocker::Paused).into_iter().chain(windows.err())
}

/// Those that select one Stage, each with its name.
#[derive(Default)]
struct Windows<'a> {
    allow: Vec<(&'a str, &'a Schedule)>,
    deny: Vec<(&'a str, &'a Schedule)>,
}

impl<'a> Windows<'a> {
    fn of(snapshot: &Snapshot<'a>, stage: &'a Stage) -> Result<Self, Blocker> {
        let all = (stage.spec.windows.iter())
            .chain(&snapshot.project.config.promotion_windows)
            .chain(&snapshot.manifests.cluster_config.promotion_windows)
            .filter(|window| window.stage_selector.matches(&stage.metadata))
            .filter(|window| window.project_selector.matches(&snapshot.project.metadata));
        let mut windows = Self::default();
        for window in all {
            let schedule = (window.schedule()).map_err(|it| faulty(&window.name, &it.message))?;
            match window.kind {
                Some(WindowKind::Allow) => windows.allow.push((&window.name, schedule)),
                _ => windows.deny.push((&window.name, schedule)),
            }
        }
        Ok(windows)
    }

    fn check(&self, now: Timestamp) -> Result<(), Blocker> {
        let mut budget = Budget::new();
        let mut active = |windows: &[(&str, &Schedule)]| {
            let mut names = Vec::new();
            for (name, schedule) in windows {
                let found = schedule.occurrence(now, now, &mut budget);
                let found = found.map_err(|fault| faulty(name, &fault))?;
                names.extend(found.map(|_| (*name).to_owned()));
            }
            Ok(names)
        };
        let denying = active(&self.deny)?;
        let (kind, windows) = if !denying.is_empty() {
            (WindowKind::Deny, denying)
        } else if !self.allow.is_empty() && active(&self.allow)?.is_empty() {
            let names = self.allow.iter().map(|(name, _)| (*name).to_owned());
            (WindowKind::Allow, names.collect())
        } else {
            return Ok(());
        };
        Err(Blocker::Window {
            kind,
            windows,
            opens: self.opening(now, &mut budget).ok().flatten(),
        })
    }

    /// Moves on past whatever shuts the Stage, until nothing does.
    fn opening(&self, now: Timestamp, budget: &mut Budget) -> Result<Option<Timestamp>, Exhausted> {
        let horizon = now.checked_add(HORIZON).unwrap_or(now);
        let mut time = now;
        while time <= horizon {
            let before = time;
            for (_, schedule) in &self.deny {
                let found = schedule.occurrence(time, time, budget)?;
                time = found.map_or(time, |denied| denied.end);
            }
            let mut starts = Vec::new();
            for (_, schedule) in &self.allow {
                let found = schedule.occurrence(time, horizon, budget)?;
                starts.push(found.map_or(Timestamp::MAX, |allowed| allowed.start));
            }
            time = time.max(starts.into_iter().min().unwrap_or(time));
            if time == before {
                return Ok(Some(time));
            }
        }
        Ok(None)
    }
}

fn faulty(window: &str, fault: &impl ToString) -> Blocker {
    Blocker::FaultyWindow {
        window: window.to_owned(),
        fault: fault.to_string(),
    }
}
