//! The `WWW-Authenticate` header.

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Challenge {
    Basic,
    Bearer {
        realm: String,
        service: Option<String>,
    },
}

impl Challenge {
    /// The best one on offer. A token is preferred, since one can be had without an account.
    pub(crate) fn choose<'a>(headers: impl Iterator<Item = &'a str>) -> Option<Self> {
        let (mut scheme, mut basic) = (String::new(), false);
        let (mut realm, mut service) = (None, None);
        // One list holds both challenges and their parameters: `Basic a=1, Bearer b=2, c=3`.
        for item in headers.flat_map(items) {
            let (words, value) = item.split_once('=').unzip();
            let words = words.unwrap_or(&item).to_ascii_lowercase();
            let mut words = words.split_whitespace();
            let parameter = value.and_then(|_| words.next_back());
            if let Some(word) = words.next() {
                word.clone_into(&mut scheme);
            }
            let value = value.map(|value| value.trim().to_owned());
            match (scheme.as_str(), parameter) {
                ("basic", _) => basic = true,
                ("bearer", Some("realm")) => realm = value,
                ("bearer", Some("service")) => service = value,
                _ => {}
            }
        }
        match realm {
            Some(realm) => Some(Self::Bearer { realm, service }),
            None => basic.then_some(Self::Basic),
        }
    }
}

/// Splits at the commas outside quotes, and removes the quoting.
fn items(header: &str) -> Vec<String> {
    let (mut items, mut item, mut quoted) = (Vec::new(), String::new(), false);
    let mut characters = header.chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => quoted = !quoted,
            '\\' if quoted => item.extend(characters.next()),
            ',' if !quoted => items.push(std::mem::take(&mut item)),
            _ => item.push(character),
        }
    }
    items.push(item);
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    fn choose(headers: &[&str]) -> Option<Challenge> {
        Challenge::choose(headers.iter().copied())
    }

    #[test]
    fn a_bearer_challenge_is_found_among_others() {
        let bearer = Some(Challenge::Bearer {
            realm: "https://a.test/token?x=1,2".into(),
            service: Some("my \"hub\"".into()),
        });
        let header = r#"bearer scope="a:pull,push", Realm = "https://a.test/token?x=1,2",service="my \"hub\"""#;
        assert_eq!(choose(&[header]), bearer);
        assert_eq!(choose(&["Basic realm=x", header]), bearer);
        assert_eq!(choose(&[&format!("{header}, Basic realm=x")]), bearer);
    }

    #[test]
    fn without_a_realm_only_basic_is_left() {
        assert_eq!(choose(&["Bearer service=x, Basic"]), Some(Challenge::Basic));
        assert_eq!(choose(&["Negotiate", "", "=,\"\\"]), None);
    }
}
