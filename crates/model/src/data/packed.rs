//! Data that is kept only to be shown.

use serde::{Deserialize, Serialize, Serializer, ser};
use serde_json::Value;

use super::Data;

/// As JSON text, which takes a tenth of the memory. It is written as the data is.
#[derive(Clone, Debug)]
pub struct Packed(Box<str>);

impl From<&Data> for Packed {
    fn from(data: &Data) -> Self {
        Self(data.to_json().to_string().into())
    }
}

impl Default for Packed {
    fn default() -> Self {
        Self::from(&Data::Null)
    }
}

impl Serialize for Packed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut reader = serde_json::Deserializer::from_str(&self.0);
        // Loading has its own limit, which is higher.
        reader.disable_recursion_limit();
        let value = Value::deserialize(&mut reader).map_err(ser::Error::custom)?;
        value.serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn it_is_written_as_the_data_is() {
        let scalars = ["1.10", "0.1", "7"].map(|it| Data::Number(it.to_owned()));
        let deep = (0..200).fold(Data::List(scalars.into()), |it, _| Data::List(vec![it]));
        assert_eq!(json!(Packed::from(&deep)), json!(deep));
    }
}
