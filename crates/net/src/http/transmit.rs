//! One request and its reply, on the wire.

use std::fs::File;
use std::io::{Read, Write};

use reqwest::Method;
use reqwest::blocking::{Client, Response};
use url::Url;

use super::request::{Body, DEFAULT_LIMIT};
use super::{Cause, Reply, Request};

pub(super) fn transmit(client: &Client, request: &Request, url: &Url) -> Result<Reply, Cause> {
    let mut outgoing = client
        .request(request.method.clone(), url.clone())
        .timeout(request.timeout);
    for (name, value) in &request.headers {
        outgoing = outgoing.header(*name, value);
    }
    if url.origin() == request.url.origin() {
        for (name, value) in &request.private_headers {
            outgoing = outgoing.header(name, value);
        }
    }
    outgoing = match &request.body {
        Some(Body::Bytes(bytes)) => outgoing.body(bytes.clone()),
        Some(Body::File(path)) => outgoing.body(File::open(path).map_err(Cause::of_file)?),
        None => outgoing,
    };

    let mut response = outgoing.send().map_err(|error| Cause::of(&error))?;
    let mut body = Vec::new();
    match &request.save_to {
        _ if request.method == Method::HEAD => {}
        Some(path) if response.status().is_success() => {
            let mut file = File::create(path).map_err(Cause::of_file)?;
            receive(&mut response, request.limit, &mut file)?;
        }
        // The limit is the file's, and says nothing of a redirect or an error.
        Some(_) => receive(&mut response, DEFAULT_LIMIT, &mut body)?,
        None => receive(&mut response, request.limit, &mut body)?,
    }
    Ok(Reply {
        status: response.status().as_u16(),
        url: url.clone(),
        body,
        headers: response.headers().clone(),
    })
}

fn receive(response: &mut Response, limit: u64, to: &mut impl Write) -> Result<(), Cause> {
    let too_large = || Cause::TooLarge(limit);
    if response
        .content_length()
        .is_some_and(|length| length > limit)
    {
        return Err(too_large());
    }
    let (mut chunk, mut room) = (vec![0; 64 << 10], limit);
    loop {
        let count = response
            .read(&mut chunk)
            .map_err(|error| Cause::of(&error))?;
        if count == 0 {
            return Ok(());
        }
        room = room.checked_sub(count as u64).ok_or_else(too_large)?;
        to.write_all(&chunk[..count]).map_err(Cause::of_file)?;
    }
}
