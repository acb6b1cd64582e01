//! What an expression asks of its host, found without evaluating it.

use crate::Value;
use crate::syntax::ast::{Access, Binary, Call, Callee, Kind, Link, Node, Operation, Statement};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mention {
    /// A variable and the keys under it, as far as they are written out: `outputs["a"].commit`.
    Read(Vec<String>),
    /// A path, or a function's name, that the author knows may give nil: it stands before `?.`,
    /// `??` or `?:`, or in a test for that.
    Doubt(Vec<String>),
    /// A function of the host, with those of its arguments that are literal strings.
    Call(String, Vec<Option<String>>),
    /// A function of the host, and a field that is read from what it gives.
    Field(String, String),
    /// A path, and a literal string that it is compared with by `==`, `!=` or `in`.
    Comparison(Vec<String>, String),
}

pub(crate) fn collect(node: &Node, found: &mut Vec<Mention>) {
    match &*node.kind {
        Kind::Literal(_) | Kind::Local(_) | Kind::Environment => {}
        Kind::Variable(name) => found.push(Mention::Read(vec![name.clone()])),
        Kind::Array(items) => all(items, found),
        Kind::Map(entries) => all(entries.iter().flat_map(|(key, item)| [key, item]), found),
        Kind::Unary(_, operand) => collect(operand, found),
        Kind::Chain(first, links) => chain(first, links, found),
        Kind::Access(base, accessors) => {
            match path_of(node) {
                Some(path) => {
                    let optional = (1..=path.len())
                        .zip(accessors)
                        .filter(|(_, at)| at.optional);
                    found.extend(optional.map(|(end, _)| Mention::Doubt(path[..end].to_vec())));
                    found.push(Mention::Read(path));
                }
                None => {
                    if accessors.first().is_some_and(|first| first.optional) {
                        doubt(base, found);
                    }
                    collect(base, found);
                    if let (Kind::Call(call), Some(Access::Field(field))) =
                        (&*base.kind, accessors.first().map(|it| &it.kind))
                        && let Callee::Host(function) = &call.callee
                    {
                        found.push(Mention::Field(function.clone(), field.clone()));
                    }
                }
            }
            for accessor in accessors {
                match &accessor.kind {
                    Access::Field(_) => {}
                    Access::Index(index) => collect(index, found),
                    Access::Slice(from, to) => all(from.iter().chain(to), found),
                    Access::Method(_, arguments) => all(arguments, found),
                }
            }
        }
        Kind::Call(called) => call(called, false, found),
        Kind::Conditional(branches, otherwise) => {
            let start = found.len();
            for branch in branches {
                if branch.then.is_none() {
                    doubt(&branch.condition, found);
                }
                all([&branch.condition].into_iter().chain(&branch.then), found);
            }
            collect(otherwise, found);
            // The conditions may be there to keep a function from being called in vain.
            for at in start..found.len() {
                if let Mention::Call(name, _) = &found[at] {
                    found.push(Mention::Doubt(vec![name.clone()]));
                }
            }
        }
        Kind::Sequence(statements, result) => {
            for Statement::Let(node) | Statement::Discard(node) in statements {
                collect(node, found);
            }
            collect(result, found);
        }
    }
}

fn all<'a>(nodes: impl IntoIterator<Item = &'a Node>, found: &mut Vec<Mention>) {
    nodes.into_iter().for_each(|node| collect(node, found));
}

fn chain(first: &Node, links: &[Link], found: &mut Vec<Mention>) {
    collect(first, found);
    if let Some(Link::Binary(operation)) = links.first() {
        comparisons(first, operation, found);
    }
    let mut left = first;
    for link in links {
        match link {
            Link::Binary(operation) => {
                let right = &operation.right;
                match operation.operator {
                    Binary::Equal | Binary::NotEqual if is_nil(right) => doubt(left, found),
                    Binary::Equal | Binary::NotEqual if is_nil(left) => doubt(right, found),
                    Binary::In => {
                        let tested = path_of(right).zip(string_of(left));
                        found.extend(
                            tested.map(|(map, key)| Mention::Doubt([map, vec![key]].concat())),
                        );
                    }
                    _ => {}
                }
                collect(right, found);
            }
            Link::Comparisons(operations) => all(operations.iter().map(|it| &it.right), found),
            Link::And(_, right) | Link::Or(_, right) => collect(right, found),
            Link::Coalesce(right) => {
                doubt(left, found);
                collect(right, found);
                left = right;
            }
            Link::Pipe(called) => call(called, true, found),
        }
    }
}

fn comparisons(left: &Node, operation: &Operation, found: &mut Vec<Mention>) {
    let right = &operation.right;
    let pairs = match (operation.operator, &*right.kind) {
        (Binary::Equal | Binary::NotEqual, _) => vec![(left, right), (right, left)],
        (Binary::In, Kind::Array(items)) => items.iter().map(|item| (left, item)).collect(),
        _ => return,
    };
    for (subject, literal) in pairs {
        // `path_of` would stop short at a slice or a method, which changes what is compared.
        let is_whole = |path: &Vec<String>| match &*subject.kind {
            Kind::Access(_, accessors) => path.len() > accessors.len(),
            _ => true,
        };
        let both = path_of(subject).filter(is_whole).zip(string_of(literal));
        found.extend(both.map(|(path, text)| Mention::Comparison(path, text)));
    }
}

fn call(called: &Call, is_piped: bool, found: &mut Vec<Mention>) {
    match &called.callee {
        Callee::BuiltIn(_) => {}
        Callee::Loop(_, predicate) => all(predicate, found),
        Callee::Host(name) => {
            let piped = is_piped.then_some(None).into_iter();
            let arguments = piped.chain(called.arguments.iter().map(string_of));
            found.push(Mention::Call(name.clone(), arguments.collect()));
        }
    }
    all(&called.arguments, found);
}

fn doubt(node: &Node, found: &mut Vec<Mention>) {
    let path = match &*node.kind {
        Kind::Call(Call {
            callee: Callee::Host(name),
            ..
        }) => Some(vec![name.clone()]),
        Kind::Chain(_, links) => match links.last() {
            Some(Link::Coalesce(last)) => return doubt(last, found),
            _ => None,
        },
        _ => path_of(node),
    };
    found.extend(path.map(Mention::Doubt));
}

fn path_of(node: &Node) -> Option<Vec<String>> {
    let (base, accessors) = match &*node.kind {
        Kind::Access(base, accessors) => (base, accessors.as_slice()),
        _ => (node, &[][..]),
    };
    let Kind::Variable(name) = &*base.kind else {
        return None;
    };
    let keys = accessors.iter().map_while(|accessor| match &accessor.kind {
        Access::Field(key) => Some(key.clone()),
        Access::Index(index) => string_of(index),
        Access::Slice(..) | Access::Method(..) => None,
    });
    Some([name.clone()].into_iter().chain(keys).collect())
}

fn string_of(node: &Node) -> Option<String> {
    match &*node.kind {
        Kind::Literal(value) => value.as_str().map(str::to_owned),
        _ => None,
    }
}

fn is_nil(node: &Node) -> bool {
    matches!(&*node.kind, Kind::Literal(Value::Nil))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Template;

    fn mentions(source: &str) -> String {
        let describe = |mention| match mention {
            Mention::Read(path) => path.join("."),
            Mention::Doubt(path) => path.join(".") + "?",
            Mention::Field(function, field) => format!("{function}().{field}"),
            Mention::Comparison(path, text) => format!("{}={text}", path.join(".")),
            Mention::Call(name, arguments) => format!("{name}{arguments:?}"),
        };
        let found = Template::parse(source).unwrap().mentions();
        let found: Vec<_> = found.into_iter().map(describe).collect();
        found.join(" ")
    }

    #[test]
    fn paths_go_as_far_as_they_are_written_out() {
        assert_eq!(
            mentions("${{ outputs['a b'].commit[0:7] }}/${{ vars[ctx.stage].x }}"),
            "outputs.a b.commit vars ctx.stage"
        );
        assert_eq!(
            mentions("${{ let n = vars.n; map(vars.all, #.name + n) }}"),
            "vars.n vars.all"
        );
        assert_eq!(
            mentions("${{ imageFrom('app', vars.w).Tag }}"),
            "imageFrom[Some(\"app\"), None] vars.w imageFrom().Tag"
        );
    }

    #[test]
    fn only_a_whole_path_is_compared() {
        for (source, compared) in [
            ("a.b == 'x'", "a.b=x"),
            ("c && 'x' != a['b']", "a.b=x"),
            ("a.b not in ['x', c, 'y']", "a.b=x a.b=y"),
            ("a.b[2:] == 'x'", ""),
            ("a.b + 'y' == 'x'", ""),
            ("a.b endsWith 'x'", ""),
        ] {
            let found = mentions(&format!("${{{{ {source} }}}}"));
            let found = Vec::from_iter(found.split(' ').filter(|it| it.contains('=')));
            assert_eq!(found.join(" "), compared, "{source}");
        }
    }

    #[test]
    fn a_test_for_nil_is_a_doubt() {
        for (source, doubted) in [
            ("vars.a?.b", "vars.a?"),
            ("vars.b ?? vars.a ?? 1", "vars.a?"),
            ("(vars.b ?? vars.a)?.c", "vars.a?"),
            ("vars.a ?: 1", "vars.a?"),
            ("x && vars.a != nil", "vars.a?"),
            ("nil == vars.a", "vars.a?"),
            ("commitFrom(x)?.ID", "commitFrom?"),
            ("'a' in vars", "vars.a?"),
        ] {
            let found = mentions(&format!("${{{{ {source} }}}}"));
            assert!(found.contains(doubted), "{source}: {found}");
        }
        assert!(!mentions("${{ 1 ?? vars.a }}").contains('?'));
    }
}
