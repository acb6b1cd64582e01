//! Walks a tree along a path.
//!
//! `**` lets one value be at several points of the path at once, so the walk carries the set of
//! those points down the tree. Each value is thus visited once, however many `**` there are.

use std::collections::{BTreeMap, BTreeSet};

use super::{Access, Found, Gap, Id, Member, Resolution, Shape, Tree};
use crate::error::Cause;
use crate::path::{Condition, Segment};
use crate::{Error, Path};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Get,
    /// Does not look inside a match, and takes `-1` for a new item.
    Set,
    /// Does not look inside a match.
    Delete,
}

/// Hears of everything the result depends on: each segment tried on a value, and (with `None`)
/// each scalar that a selector compared.
pub(crate) type Observer<'a> = &'a mut dyn FnMut(Id, Option<&Segment>);

pub(crate) fn find(
    tree: &impl Tree,
    path: &Path,
    purpose: Purpose,
    observe: Observer<'_>,
) -> Result<Resolution, Error> {
    let descent = path
        .segments
        .iter()
        .position(|segment| *segment == Segment::Descend);
    let mut search = Search {
        tree,
        path,
        purpose,
        descent,
        observe,
        here: Path::root(),
        result: Resolution::default(),
    };
    search.visit(tree.root(), vec![0], Access::Direct)?;
    Ok(search.result)
}

struct Search<'a, 'o, T> {
    tree: &'a T,
    path: &'a Path,
    purpose: Purpose,
    /// The index of the first `**`. Below it, values that lack the path are no gaps.
    descent: Option<usize>,
    observe: Observer<'o>,
    here: Path,
    result: Resolution,
}

impl<T: Tree> Search<'_, '_, T> {
    /// `points` are the indexes of the segments that may apply to `id`, in rising order.
    fn visit(&mut self, id: Id, points: Vec<usize>, access: Access) -> Result<(), Error> {
        let segments = &self.path.segments;
        let points = self.past_descents(points);
        if points.last() == Some(&segments.len()) {
            self.result.found.push(Found {
                id,
                path: self.here.clone(),
                access,
            });
            if self.purpose != Purpose::Get || points.len() == 1 {
                return Ok(());
            }
        }

        let alias = access
            .alias()
            .or((self.tree.referent(id) != id).then_some(id));
        let shape = self.tree.shape(id);
        let mut onward: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &point in &points {
            let Some(segment) = segments.get(point) else {
                break;
            };
            (self.observe)(id, Some(segment));
            let picked = self.pick(&shape, segment)?;
            let appends = self.purpose == Purpose::Set
                && matches!((segment, &shape), (Segment::Append, Shape::List(_)));
            if picked.is_empty() && (appends || self.descent.is_none_or(|descent| point < descent))
            {
                self.result.gaps.push(Gap {
                    id,
                    path: self.here.clone(),
                    segment: point,
                    alias,
                });
            }
            let next = if *segment == Segment::Descend {
                point
            } else {
                point + 1
            };
            for position in picked {
                onward.entry(position).or_default().push(next);
            }
        }
        self.visit_children(id, &shape, onward, alias)?;

        // Where `**` begins, a search that comes back empty needs a place to be explained from.
        if let Some(descent) = self
            .descent
            .filter(|&descent| descent == self.here.segments.len())
        {
            self.result.gaps.push(Gap {
                id,
                path: self.here.clone(),
                segment: descent,
                alias,
            });
        }
        Ok(())
    }

    fn visit_children(
        &mut self,
        id: Id,
        shape: &Shape<'_>,
        onward: BTreeMap<usize, Vec<usize>>,
        alias: Option<Id>,
    ) -> Result<(), Error> {
        let through = alias.map(|alias| Access::Through { alias });
        let mut keys_on_path = BTreeSet::new();
        for (position, points) in onward {
            let (step, child, member) = match shape {
                Shape::List(items) => (Segment::Index(position), items[position], None),
                Shape::Map(members) => {
                    let member = members[position];
                    (
                        Segment::Key(member.key.to_owned()),
                        member.value,
                        Some(member),
                    )
                }
                _ => break,
            };
            let inherited = member
                .and_then(|member| member.lender)
                .map(|alias| Access::Inherited { map: id, alias });
            let results = self.result.found.len() + self.result.gaps.len();
            self.here.segments.push(step);
            self.visit(
                child,
                points,
                through.or(inherited).unwrap_or(Access::Direct),
            )?;
            self.here.segments.pop();
            if self.result.found.len() + self.result.gaps.len() > results {
                keys_on_path.extend(member.map(|member| member.key));
            }
        }
        let Shape::Map(members) = shape else {
            return Ok(());
        };
        let mut seen = BTreeSet::new();
        let twin = members
            .iter()
            .find(|member| keys_on_path.contains(member.key) && !seen.insert(member.key));
        twin.map_or(Ok(()), |twin| Err(self.ambiguous(twin)))
    }

    /// Adds the point after each `**`, since it may match no level at all.
    fn past_descents(&self, points: Vec<usize>) -> Vec<usize> {
        let mut all: Vec<usize> = Vec::with_capacity(points.len() + 1);
        for mut point in points {
            while all.last().is_none_or(|&last| last < point) {
                all.push(point);
                point += usize::from(self.path.segments.get(point) == Some(&Segment::Descend));
            }
        }
        all
    }

    /// The positions of the children that `segment` names.
    fn pick(&mut self, shape: &Shape<'_>, segment: &Segment) -> Result<Vec<usize>, Error> {
        let items = match shape {
            Shape::List(items) => *items,
            Shape::Map(members) => {
                let key = segment.as_key();
                let named = |&position: &usize| {
                    segment.is_wildcard() || key.as_deref() == Some(members[position].key)
                };
                return Ok((0..members.len()).filter(named).collect());
            }
            _ => return Ok(Vec::new()),
        };
        let position = match segment {
            Segment::Each | Segment::Descend => return Ok((0..items.len()).collect()),
            Segment::Select(conditions) => return self.select(items, conditions),
            Segment::Index(index) | Segment::Numeric(index) => {
                Some(*index).filter(|&index| index < items.len())
            }
            Segment::FromEnd(count) => items.len().checked_sub(*count),
            Segment::Append if self.purpose != Purpose::Set => items.len().checked_sub(1),
            Segment::Append | Segment::Key(_) => None,
        };
        Ok(position.into_iter().collect())
    }

    fn select(&mut self, items: &[Id], conditions: &[Condition]) -> Result<Vec<usize>, Error> {
        let keys: Vec<_> = conditions
            .iter()
            .map(|condition| condition.key.clone().map(Segment::Key))
            .collect();
        let mut positions = Vec::new();
        'items: for (position, &item) in items.iter().enumerate() {
            for (condition, key) in conditions.iter().zip(&keys) {
                (self.observe)(item, key.as_ref());
                if !self.meets(item, condition)? {
                    continue 'items;
                }
            }
            positions.push(position);
        }
        Ok(positions)
    }

    fn meets(&mut self, item: Id, condition: &Condition) -> Result<bool, Error> {
        let wanted = Some(condition.value.as_str());
        let shape = self.tree.shape(item);
        let Some(key) = &condition.key else {
            return Ok(shape.scalar() == wanted);
        };
        let Shape::Map(members) = shape else {
            return Ok(false);
        };
        let (mut met, mut last, mut count) = (false, None, 0);
        for member in members.iter().filter(|member| member.key == key) {
            (self.observe)(member.value, None);
            met |= self.tree.shape(member.value).scalar() == wanted;
            (last, count) = (Some(member), count + 1);
        }
        match last {
            Some(twin) if met && count > 1 => Err(self.ambiguous(twin)),
            _ => Ok(met),
        }
    }

    fn ambiguous(&self, twin: &Member<'_>) -> Error {
        Cause::DuplicateKey {
            path: self.path.clone(),
            key: twin.key.to_owned(),
        }
        .at(twin.key_at)
    }
}
