//! Assignment and deletion as jq does them.
//!
//! jaq fails on `.a.b = 1` where `.a` is missing, and its `del(.[0, 1])` removes the first and the
//! third item. So every target of an assignment goes through `_at`, which is given all its paths
//! before anything changes, creates what is missing, and removes last.

use jaq_core::box_iter::box_once;
use jaq_core::load::lex::StrPart;
use jaq_core::load::parse::{BinaryOp, Term};
use jaq_core::native::{Fun, v};
use jaq_core::path::{Opt, Part};
use jaq_core::{Exn, Native, ValT};
use jaq_json::{Error, Rc, Val, ValX};

use super::meter::Metered;

/// How many nulls an assignment past the end of a list may add.
const MAX_PADDING: usize = 1 << 16;

/// Rewrites each `target = …`, with any operator, to `_at(_paths(target)) = …`.
pub(super) fn redirect(term: &mut Term<&str>) {
    use BinaryOp::{Assign, Update, UpdateAlt, UpdateMath};
    children(term).into_iter().for_each(redirect);
    if let Term::BinOp(target, Assign | Update | UpdateMath(_) | UpdateAlt, _) = term {
        let paths = Term::Call("_paths", vec![std::mem::take(&mut **target)]);
        **target = Term::Call("_at", vec![paths]);
    }
}

fn children<'t, 's>(term: &'t mut Term<&'s str>) -> Vec<&'t mut Term<&'s str>> {
    match term {
        Term::Id | Term::Recurse | Term::Num(_) | Term::Break(_) | Term::Var(_) => Vec::new(),
        Term::Neg(inner) | Term::Label(_, inner) => vec![inner],
        Term::Arr(inner) => inner.as_deref_mut().into_iter().collect(),
        Term::BinOp(left, _, right) => vec![left, right],
        Term::Call(_, arguments) => arguments.iter_mut().collect(),
        Term::Fold(_, source, _, arguments) => {
            arguments.iter_mut().chain([&mut **source]).collect()
        }
        Term::TryCatch(body, catch) => [&mut **body]
            .into_iter()
            .chain(catch.as_deref_mut())
            .collect(),
        Term::Def(definitions, rest) => (definitions.iter_mut())
            .map(|definition| &mut definition.body)
            .chain([&mut **rest])
            .collect(),
        Term::IfThenElse(branches, otherwise) => (branches.iter_mut())
            .flat_map(|(condition, then)| [condition, then])
            .chain(otherwise.as_deref_mut())
            .collect(),
        Term::Obj(entries) => (entries.iter_mut())
            .flat_map(|(key, value)| [key].into_iter().chain(value))
            .collect(),
        Term::Str(_, parts) => (parts.iter_mut())
            .filter_map(|part| match part {
                StrPart::Term(inner) => Some(inner),
                _ => None,
            })
            .collect(),
        Term::Path(start, path) => (path.0.iter_mut())
            .flat_map(|(part, _)| match part {
                Part::Index(index) => [Some(index), None],
                Part::Range(from, to) => [from.as_mut(), to.as_mut()],
            })
            .flatten()
            .chain([&mut **start])
            .collect(),
    }
}

/// `_at($paths)`, which is of use only as the target of an assignment.
pub(super) fn at() -> Fun<Metered> {
    let native = Native::<Metered>::new(|(_, input)| box_once(Ok(input))).with_update(
        |(mut context, input), change| {
            let paths = context.pop_var();
            box_once(update(input, &paths, |old| change(old).next()))
        },
    );
    ("_at", v(1), native)
}

/// A value for which `change` gives nothing is removed.
fn update<'a>(mut root: Val, paths: &Val, change: impl Fn(Val) -> Option<ValX<'a>>) -> ValX<'a> {
    let mut doomed = Vec::new();
    for path in items(paths)? {
        let path = items(path)?;
        let old = path.iter().try_fold(root.clone(), Val::index)?;
        match change(old).transpose()? {
            Some(new) => root = put(root, path, Some(&new))?,
            None => doomed.extend(existing(&root, path)?),
        }
    }
    doomed.sort();
    doomed.dedup();
    (doomed.iter().rev()).try_fold(root, |root, path| put(root, path, None))
}

fn items(list: &Val) -> Result<&[Val], Error> {
    match list {
        Val::Arr(items) => Ok(items),
        other => Err(Error::typ(other.clone(), "path")),
    }
}

/// The values that `path` names, by paths with no slice and no index from the end.
fn existing(root: &Val, path: &[Val]) -> Result<Vec<Vec<Val>>, Error> {
    let (mut value, mut plain) = (root, Vec::new());
    // The indexes that are left after the slices since the last step down.
    let mut window: Option<Val> = None;
    for step in path {
        let key = match value {
            Val::Arr(items) => {
                let all = || (0..items.len()).map(Val::from).collect();
                match step {
                    Val::Obj(_) => {
                        window = Some(window.unwrap_or_else(all).index(step)?);
                        continue;
                    }
                    _ if window.is_none() && *step >= Val::from(0_usize) => step.clone(),
                    _ => window.take().unwrap_or_else(all).index(step)?,
                }
            }
            _ => step.clone(),
        };
        let child = match value {
            Val::Arr(items) => position(&key).and_then(|index| items.get(index)),
            Val::Obj(entries) => entries.get(&key),
            _ => None,
        };
        let Some(child) = child else {
            return Ok(Vec::new());
        };
        value = child;
        plain.push(key);
    }
    let Some(window) = window else {
        return Ok(vec![plain]);
    };
    let each = items(&window)?.iter().cloned();
    Ok(each.map(|index| [&plain[..], &[index]].concat()).collect())
}

/// Writes `new` at `path`, or removes what is there.
fn put<'a>(mut value: Val, path: &[Val], new: Option<&Val>) -> ValX<'a> {
    let Some((step, rest)) = path.split_first() else {
        return Ok(new.cloned().unwrap_or_default());
    };
    if matches!(value, Val::Null) {
        value = match step {
            Val::TStr(_) => Val::obj(Default::default()),
            _ => Val::Arr(Rc::default()),
        };
    }
    if let (Val::Arr(items), Some(index)) = (&mut value, position(step))
        && index >= items.len()
    {
        if index - items.len() > MAX_PADDING {
            return Err(Exn::from(Error::str(
                "the index is far past the end of the list",
            )));
        }
        Rc::make_mut(items).resize(index + 1, Val::Null);
    }
    let stays = new.is_some() || !rest.is_empty();
    value.map_index(step, Opt::Essential, |child| {
        stays.then(|| put(child, rest, new)).into_iter()
    })
}

fn position(step: &Val) -> Option<usize> {
    match step {
        Val::Num(number) => number.as_isize()?.try_into().ok(),
        _ => None,
    }
}
