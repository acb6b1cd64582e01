//! A metric's series, which unlike a registry's can be shown project by project.

use std::collections::BTreeMap;
use std::fmt;

use parking_lot::Mutex;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::TypedMetric;

use crate::Grant;

pub(super) struct Family<M, const N: usize> {
    name: &'static str,
    help: &'static str,
    labels: [&'static str; N],
    make: fn() -> M,
    series: Mutex<BTreeMap<[String; N], M>>,
}

pub(super) trait Shown {
    /// A series with no `project` is of them all.
    fn show(&self, encoder: &mut DescriptorEncoder, may_view: &dyn Fn(&str) -> bool)
    -> fmt::Result;
}

impl<M: Clone, const N: usize> Family<M, N> {
    pub(super) fn new(
        name: &'static str,
        help: &'static str,
        labels: [&'static str; N],
        make: fn() -> M,
    ) -> Self {
        Self {
            name,
            help,
            labels,
            make,
            series: Mutex::default(),
        }
    }

    /// It is at zero if it is new.
    pub(super) fn of(&self, values: [&str; N]) -> M {
        let mut series = self.series.lock();
        (series
            .entry(values.map(str::to_owned))
            .or_insert_with(self.make))
        .clone()
    }

    pub(super) fn retain(&self, is_wanted: impl Fn(&[String; N]) -> bool) {
        self.series.lock().retain(|values, _| is_wanted(values));
    }
}

impl<M: Clone + EncodeMetric + TypedMetric, const N: usize> Shown for Family<M, N> {
    fn show(
        &self,
        encoder: &mut DescriptorEncoder,
        may_view: &dyn Fn(&str) -> bool,
    ) -> fmt::Result {
        let mut family = encoder.encode_descriptor(self.name, self.help, None, M::TYPE)?;
        let project = self.labels.iter().position(|it| *it == "project");
        for (values, metric) in self.series.lock().iter() {
            if may_view(project.map_or(Grant::EVERY_PROJECT, |at| &values[at])) {
                let labels = Vec::from_iter(self.labels.into_iter().zip(values));
                metric.encode(family.encode_family(&labels)?)?;
            }
        }
        Ok(())
    }
}
