//! Friendly names for Freight.

use sha1::{Digest, Sha1};

const ADJECTIVES: &str = "amber ample ancient balmy bold brave breezy bright brisk calm candid \
    cheery civil clever cosy crisp dapper deft eager early earnest fair fleet fond frank frosty \
    gentle glad golden grand hardy hazy hearty humble jaunty jolly keen kindly lively lofty loyal \
    lucky mellow merry mild misty modest nimble noble placid plucky proud quick quiet ready rosy \
    rustic shiny snug spry steady sturdy sunny tidy";

const ANIMALS: &str = "avocet badger barbel beaver bittern bream bunting carp chub coot crane \
    crayfish cricket curlew cygnet dace dipper dormouse dunlin egret falcon ferret finch gadwall \
    goose grebe gudgeon hare hedgehog heron kestrel kingfisher lapwing linnet mallard marten \
    mayfly minnow mole moorhen newt osprey otter owl perch pike pipit plover roach robin salmon \
    shrew snipe stoat swallow swan swift teal tench tern trout vole wagtail wren";

/// The same name gets the same alias in every installation, unless that one is taken.
pub fn freight_alias(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let mut aliases = freight_aliases(name);
    aliases.find(|it| !is_taken(it)).unwrap_or_default()
}

/// The candidates in order, without end.
pub fn freight_aliases(name: &str) -> impl Iterator<Item = String> {
    let word =
        |words: &'static str, byte: u8| words.split(' ').cycle().nth(byte.into()).unwrap_or("");
    let digest = Sha1::digest(name);
    let pairs = digest
        .chunks_exact(2)
        .map(|pair| format!("{}-{}", word(ADJECTIVES, pair[0]), word(ANIMALS, pair[1])));
    let pairs: Vec<_> = pairs.collect();
    let first = pairs[0].clone();
    let numbered = (2u64..).map(move |number| format!("{first}-{number}"));
    pairs.into_iter().chain(numbered)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn aliases_stay_distinct_past_the_number_of_word_pairs() {
        let mut taken = HashSet::new();
        for index in 0..4200 {
            let alias = freight_alias(&index.to_string(), |alias| taken.contains(alias));
            assert!(taken.insert(alias));
        }
    }
}
