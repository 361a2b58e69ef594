#include "core/origin/trace.hpp"

#include <gmock/gmock.h>

#include "core/origin/domain.hpp"
#include "core/origin/received.hpp"

namespace thresher {
namespace {

std::string described(const Client& client) {
  return (client.address ? format_ip_address(*client.address) : "nowhere") + " " + client.name + " " +
         client.helo + (client.uses_tls ? " tls" : "");
}

std::string hop_from(const std::string& address, const std::string& protocol = "ESMTP") {
  return "Received: from helo (name [" + address + "]) by mx.example.test with " + protocol + " id 1\n";
}

const std::string kStamp = "X-Thresher: ham; probability=0.1; id=0000000000000001\n";
const std::string kLetter = "From: ann@shop.example\n\nHello\n";

std::string client_of(const std::string& headers, const Envelope* envelope = nullptr,
                      const std::vector<Network>& relays = {}) {
  const auto address = trace_of(parse_message(headers + kLetter), envelope, relays).client.address;
  return address ? format_ip_address(*address) : "nowhere";
}

TEST(Received, NamesTheClientAsEachServerWritesIt) {
  const std::vector<std::pair<std::string, std::string>> forms{
      {"from h.example (n.example [192.0.2.1]) by mx (Postfix) with ESMTPS id 1",
       "192.0.2.1 n.example h.example tls"},
      {"from h (unknown [IPv6:2001:db8::1]) by mx (Postfix) with SMTP", "2001:db8::1 unknown h"},
      {"from [10.0.0.1] (n.example [192.0.2.1]) by mx with UTF8SMTPSA", "192.0.2.1 n.example [10.0.0.1] tls"},
      {"from by (n.example [192.0.2.1]) by mx with ESMTP", "192.0.2.1 n.example by"},
      {"from h (root@n.example [192.0.2.1]) by mx (8.17.1/8.17.1) with ESMTP", "192.0.2.1 n.example h"},
      {"from h (n.example [192.0.2.1] (may be forged)) by mx with ESMTP", "192.0.2.1  h"},
      {"from h ([192.0.2.1]) by mx with ESMTP id 1 (version=TLSv1.3 cipher=X)", "192.0.2.1  h tls"},
      {"from n.example ([192.0.2.1]:25 helo=h) by mx with esmtps (Exim 4.96)", "192.0.2.1 n.example h tls"},
      {"from n.example ([192.0.2.1]) by mx with esmtp (Exim 4.96)", "192.0.2.1 n.example n.example"},
      {"from [192.0.2.1] (helo=h) by mx with esmtp (Exim 4.96)", "192.0.2.1 [192.0.2.1] h"},
      {"from n.example (HELO 10.0.0.1) (192.0.2.1) by mx with SMTP", "192.0.2.1 n.example 10.0.0.1"},
      {"from h.example (192.0.2.1) by mx (10.0.0.1) with Microsoft SMTP Server", "192.0.2.1  h.example"},
      {"by mx (Postfix, from userid 0) id 1", "nowhere  "}};
  for (const auto& [value, client] : forms) EXPECT_EQ(described(Received(value).client()), client) << value;
}

TEST(Trace, TheClientIsTheFirstOutsideTheSite) {
  const std::string forged = hop_from("203.0.113.66");
  EXPECT_EQ(client_of(kStamp + hop_from("192.0.2.1") + forged), "192.0.2.1");
  EXPECT_EQ(client_of(kStamp + hop_from("127.0.0.1") + hop_from("10.1.1.1") + hop_from("192.0.2.1") + forged),
            "192.0.2.1");
  EXPECT_EQ(client_of(kStamp + hop_from("10.1.1.1") + hop_from("10.2.2.2")), "10.2.2.2");
  EXPECT_EQ(client_of(kStamp + hop_from("127.0.0.1")), "nowhere");

  const std::string fetched = hop_from("198.51.100.1", "IMAP") + hop_from("198.51.100.2", "LMTP");
  EXPECT_EQ(client_of(kStamp + hop_from("IPv6:::1") + fetched + hop_from("192.0.2.1") + forged), "192.0.2.1");
}

TEST(Trace, AGatewayWithAPublicAddressMustBeListed) {
  const Envelope envelope{.client = {.address = parse_ip_address("198.51.100.7")}};
  const std::vector<Network> relays{{envelope.client.address.value_or(IpAddress{}), kAddressBits}};
  EXPECT_EQ(client_of(hop_from("192.0.2.1"), &envelope), "198.51.100.7");
  EXPECT_EQ(client_of(hop_from("192.0.2.1"), &envelope, relays), "192.0.2.1");
}

TEST(Trace, WhatLiesAboveTheStampCameLater) {
  const Message message =
      parse_message("Return-Path: <b@list.example>\n" + hop_from("198.51.100.1") + kStamp +
                    hop_from("192.0.2.1") + "Return-Path: <forged@bank.example>\n" +
                    hop_from("192.0.2.2", "LMTP") + hop_from("192.0.2.3") + kLetter);
  const Trace trace = trace_of(message, nullptr, {});
  EXPECT_EQ(described(trace.client), "192.0.2.1 name helo");
  EXPECT_EQ(trace.envelope_sender, "b@list.example");
  EXPECT_EQ(trace.hops.size(), 2);
}

TEST(Trace, AStampOutOfItsPlaceHidesNothing) {
  const Message message = parse_message("Return-Path: <>\n" + hop_from("192.0.2.1") +
                                        "From: ann@shop.example\n" + kStamp + hop_from("192.0.2.2") + "\n");
  const Trace trace = trace_of(message, nullptr, {});
  EXPECT_EQ(trace.headers.size(), message.headers.size());
  EXPECT_EQ(described(trace.client), "192.0.2.1 name helo");
}

TEST(Trace, AnEncodedHeloCannotRewriteTheHeader) {
  EXPECT_EQ(
      client_of(kStamp + "Received: from =?utf-8?q?a_=28b_[203.0.113.66]=29?= (name [192.0.2.1]) by mx\n"),
      "192.0.2.1");
}

TEST(Domains, FollowThePublicSuffixList) {
  EXPECT_EQ(organisational_domain("MX.eu.Example.co.uk."), "example.co.uk");
  EXPECT_EQ(organisational_domain("www.walrus.github.io"), "walrus.github.io");
  EXPECT_EQ(organisational_domain("co.uk"), "co.uk");
  EXPECT_EQ(organisational_domain("post.Bücher.example"), "xn--bcher-kva.example");
  EXPECT_EQ(organisational_domain(""), "");
}

}  // namespace
}  // namespace thresher
