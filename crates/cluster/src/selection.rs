//! Picks some objects of a kind, and lists them.

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::connection::Call;
use crate::json::{text, version};
use crate::target::escaped;
use crate::{Cluster, Error, Kind};

const PAGE: usize = 250;
const METADATA_LIST: &str = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    Whole,
    /// Objects have only their `metadata`. Their `kind` is not their own.
    Metadata,
}

#[derive(Clone, Copy, Debug)]
pub struct Selection<'a> {
    pub kind: &'a Kind,
    /// All, if none is given.
    pub namespace: Option<&'a str>,
    /// A selector as kubectl takes it.
    pub labels: &'a str,
    /// Likewise, such as `metadata.name=shop`.
    pub fields: &'a str,
    pub detail: Detail,
    /// Only for a list.
    pub age: Age<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Age<'a> {
    /// An API server before 1.31, or on an old etcd, reads the whole namespace for this.
    Latest,
    /// At a revision that [`Cluster::revision`] has given in the last few minutes.
    Exactly(&'a str),
    /// From the API server's cache, once that has this version of some object of the kind.
    AtLeast(&'a str),
}

/// Objects stay text until they are wanted, since as values they take ten times the memory.
#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    metadata: Value,
    items: Option<Vec<Box<RawValue>>>,
}

impl Kind {
    /// All its objects, whole, in one namespace or in all.
    pub fn within<'a>(&'a self, namespace: Option<&'a str>) -> Selection<'a> {
        Selection {
            kind: self,
            namespace,
            labels: "",
            fields: "",
            detail: Detail::Whole,
            age: Age::Latest,
        }
    }
}

impl<'a> Selection<'a> {
    pub fn labelled(self, labels: &'a str) -> Self {
        Self { labels, ..self }
    }

    pub fn with_fields(self, fields: &'a str) -> Self {
        Self { fields, ..self }
    }

    pub fn aged(self, age: Age<'a>) -> Self {
        Self { age, ..self }
    }

    pub fn only_metadata(self) -> Self {
        let detail = Detail::Metadata;
        Self { detail, ..self }
    }
}

impl Cluster {
    /// In all namespaces if none is given. `labels` is a selector as kubectl takes it.
    pub fn list(
        &self,
        kind: &Kind,
        namespace: Option<&str>,
        labels: &str,
    ) -> Result<Vec<Value>, Error> {
        (self.select(kind.within(namespace).labelled(labels))).collect()
    }

    /// The objects as they were at one moment, fetched a page at a time. It ends after an error.
    pub fn select<'a>(
        &'a self,
        selection: Selection<'a>,
    ) -> impl Iterator<Item = Result<Value, Error>> + 'a {
        let (mut items, mut next) = (Vec::<Box<RawValue>>::new().into_iter(), Some(String::new()));
        std::iter::from_fn(move || {
            loop {
                if let Some(item) = items.next() {
                    let object = self.parse(item.get().as_bytes());
                    if object.is_err() {
                        (items, next) = Default::default();
                    }
                    return Some(object);
                }
                let page = match self.page(selection, &next.take()?) {
                    Ok(page) => page,
                    Err(error) => return Some(Err(error)),
                };
                items = page.items.unwrap_or_default().into_iter();
                next =
                    Some(text(&page.metadata["continue"]).to_owned()).filter(|it| !it.is_empty());
            }
        })
    }

    /// The present point in the history of `kind`, which all custom resources share.
    pub fn revision(&self, kind: &Kind, namespace: Option<&str>) -> Result<String, Error> {
        let path = format!("{}?limit=1", kind.collection(namespace)?);
        let page = self.json(Call::get(format!("list {}", kind.plural), path))?;
        Ok(version(&page).to_owned())
    }

    fn page(&self, selection: Selection<'_>, token: &str) -> Result<Page, Error> {
        let collection = selection.kind.collection(selection.namespace)?;
        let [labels, fields, token] = [selection.labels, selection.fields, token].map(escaped);
        let at = |rule, version| {
            let version = escaped(version);
            format!("resourceVersionMatch={rule}&resourceVersion={version}")
        };
        let paging = match selection.age {
            Age::Exactly(revision) if token.is_empty() => {
                format!("limit={PAGE}&{}", at("Exact", revision))
            }
            // Asked for in pages, it would not come from the cache.
            Age::AtLeast(version) => at("NotOlderThan", version),
            _ => format!("limit={PAGE}&continue={token}"),
        };
        let path = format!("{collection}?labelSelector={labels}&fieldSelector={fields}&{paging}");
        let call = Call::get(format!("list {}", selection.kind.plural), path);
        let accept = (selection.detail == Detail::Metadata).then_some(METADATA_LIST);
        serde_json::from_slice(&self.send_accepting(call, accept)?).map_err(|_| self.not_json())
    }
}
