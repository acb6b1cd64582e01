//! A chat service cannot be asked whether a message arrived, so a crash never has one sent again.

use schemars::JsonSchema;
use serde::Deserialize;
use sha2::{Digest, Sha256};
use towpath_expr::Value;
use towpath_model::data::{self, Data, FieldPath};
use towpath_model::{ChannelReference, MessageEncoding, WriteRecord};

use crate::context::Context;
use crate::foresight::is_pending;
use crate::job::Job;
use crate::message::{Content, Envelope, Failure, Message, Wording};
use crate::outcome::{Done, Halt, Outcome};
use crate::outside::{Earlier, Miss, Writer};

pub(crate) const NAME: &str = "send-message";

pub(crate) const OUTPUTS: &[(&str, &str)] = &[(
    "slack",
    "From Slack with a token: its `threadTS` is the thread that the message began or went into.",
)];

/// Sends a message to a [channel](reference/notifications.md): Slack, Teams or a plain webhook.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct SendMessage {
    /// Where to.
    channel: ChannelReference,
    /// What expressions give stays text in it, and is never markup.
    #[schemars(with = "String")]
    message: Data,
    /// With `json` or `yaml`, the message is in the channel's own format. `xml` is not supported.
    encoding_type: Option<MessageEncoding>,
    /// For a Slack channel.
    slack: Option<Slack>,
    #[schemars(extend("x-warning" = "is not supported: there are no channels for email"))]
    smtp: Option<Data>,
}

#[derive(Default, Deserialize, JsonSchema)]
struct Slack {
    /// Another channel than the usual one.
    #[serde(rename = "channelID")]
    channel_id: Option<String>,
    /// The thread to reply in.
    #[serde(rename = "threadTS")]
    thread: Option<String>,
}

pub(crate) fn vet(config: SendMessage) -> Result<(), Halt> {
    match config.encoding_type {
        Some(MessageEncoding::Xml) => Err(Halt::failed("`xml` is not supported")),
        _ => Ok(()),
    }
}

/// What would keep it from sending, asked before an earlier step writes.
pub(crate) fn foresee(job: &Job<'_>, config: &Data) -> Result<(), String> {
    let written = config.get("channel");
    let wanted = written.map(|it| data::decode::<ChannelReference>(it, &FieldPath::default()));
    let Some(wanted) = (wanted.and_then(|it| it.value.ok())).filter(|it| !is_pending(&it.name))
    else {
        return Ok(());
    };
    let channel = job.resources.channel(job.shared_resources, &wanted)?;
    if channel.spec.smtp.is_some() {
        return Err(format!(
            "the {wanted} is for `smtp`, which is not supported"
        ));
    }
    channel.lack().map_or(Ok(()), Err)
}

pub(crate) fn run(config: SendMessage, cx: &mut Context<'_>, outside: &mut Writer<'_>) -> Outcome {
    let wanted = config.channel.clone();
    let description = format!("send a message to the {wanted}");
    match outside.earlier(&description)? {
        Earlier::Done(done) => return Ok(done),
        Earlier::Interrupted(_) => {
            return Err(outside.give_up(Halt::failed(format!(
                "the promotion was interrupted while sending to the {wanted}; the message may \
                 have arrived, and so is not sent again"
            ))));
        }
        Earlier::Nowhere => {}
    }
    let halt = |failure: &Failure| match format!("the {wanted}: {}", failure.cause) {
        message if failure.is_final => Halt::failed(message),
        message => Halt::outside(message),
    };
    let channel = cx.channel(&wanted).map_err(Halt::outside)?;
    if channel.spec.slack.is_none() && config.slack.is_some() {
        return Err(Halt::failed(format!(
            "`slack` does not apply to the {wanted}"
        )));
    }
    let alias = outside.reader.record().alias.clone();
    let message = config
        .into_message(id(cx, &alias))
        .map_err(|it| halt(&it))?;
    let envelope = Envelope::new(channel, &message, cx.now()).map_err(|it| halt(&it))?;

    let remotes = outside.reader.remotes();
    outside.write(cx.workspace, WriteRecord::new(&description), || {
        let http = (remotes.http().map_err(Halt::outside)).map_err(Miss::NoEffect)?;
        let receipt = envelope
            .send(http)
            .map_err(|failure| match halt(&failure) {
                halt if failure.may_have_arrived => Miss::PossibleEffect(halt),
                halt => Miss::NoEffect(halt),
            })?;
        let done = Done::saying(format!("sent to the {wanted}"));
        Ok(receipt.thread.into_iter().fold(done, |done, thread| {
            done.output("slack", Value::map([("threadTS", Value::verbatim(thread))]))
        }))
    })
}

impl SendMessage {
    fn into_message(self, id: String) -> Result<Message, Failure> {
        if self.smtp.is_some() {
            return Err(Failure::unfit("`smtp` is not supported"));
        }
        let wording = Wording::from_data(&self.message);
        let wording = wording.ok_or_else(|| Failure::unfit("`message` must be text"))?;
        let slack = self.slack.unwrap_or_default();
        Ok(Message {
            id,
            content: Content::written(wording, self.encoding_type)?,
            slack_channel: slack.channel_id,
            thread: slack.thread,
        })
    }
}

/// Steps that run on their own have no promotion to tell one run from the next.
fn id(cx: &Context<'_>, alias: &str) -> String {
    let run = (cx.promotion()).map_or_else(|| cx.now().to_string(), str::to_owned);
    hex::encode(&Sha256::digest(format!("{}/{run}/{alias}", cx.project()))[..16])
}
