#include <gmock/gmock.h>

#include "core/mail/message.hpp"

namespace thresher {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Message html(const std::string& body) {
  return parse_message("Content-Type: text/html\n\n" + body);
}

void expect_shown_after(std::initializer_list<std::string> tricks) {
  for (const std::string& trick : tricks)
    EXPECT_THAT(html(trick + "payload").text, HasSubstr("payload")) << trick;
}

TEST(Html, TagsAndCommentsInsideAWordLeaveItWhole) {
  EXPECT_EQ(
      html("V<b>i</b><!-- a > b -->a<x y='>'>g<span hidden>zz</span>r<div style='display:none'>q</div>a")
          .text,
      "Viagra");
}

TEST(Html, KeepsLinesAndCells) {
  EXPECT_EQ(html("<h1>A\n  b</h1>c<br><br>d<table><tr><td>e<td>f<tr><td>g</table><pre>h\n i</pre>").text,
            "A b\nc\n\nd\ne f\ng\nh\n i");
}

TEST(Html, DecodesCharacterReferences) {
  EXPECT_EQ(html("&#86;&#x69 &eacute;&period;&copy &#150; &#0;&#99999999999; &nope; &lt;b&gt; 1 < 2").text,
            "Vi é.© – \uFFFD\uFFFD &nope; <b> 1 < 2");
}

TEST(Html, UsesItsOwnCharsetWhenThePartNamesNone) {
  EXPECT_EQ(html("<META content='text/html; charset=koi8-r'>\xC4\xC1").text, "да");
}

TEST(Html, LeavesOutScriptsStylesAndTitle) {
  const Message message = html("<title>t</title><style>p{}</style><script>'<p>x'</SCRIPT >a</html>b");
  EXPECT_EQ(message.text, "ab");
  EXPECT_EQ(message.other_text, "t");
}

TEST(Html, SetsApartTextThatCannotBeSeen) {
  for (const std::string hiding : {
           "<div style='DISPLAY : none !important'><p>secret</p></div>",
           "<span style='font-size:0'><b style='font-size:2em'>secret</b></span>",
           "<span style='opacity:0'>secret</span>",
           "<span style='visibility:hidden'>secret</span>",
           "<div style='max-height:0;overflow:hidden'>secret</div>",
           "<style>P.a{display:none}</style><p class=a>secret</p>",
           "<font color=#FEFEFE>secret</font>",
           "<div style='height:0;overflow:hidden'><p>secret</p></div>",
           "<span style='color:transparent'>secret</span>",
           "<span style='font-size:0;zoom:16'>secret</span>",
           "<table bgcolor=000080><tr><td style='color:rgb(0, 0, 128)'>secret</table>",
           "<style><!-- .a, #b {display:none} --></style><p class='x a'>secret</p>",
           "<style>a:hover{color:red} .a{color:white}</style><p class=a>secret</p>",
           "<style>td > a:hover, .a {display:none}</style><p class=a>secret</p>",
           "<style>@media print{p{color:red}} .a{display:none}</style><p class=a>secret</p>",
           "<body bgcolor=red><style>body{background:red}</style><font color=red>secret</font>",
           "<p style='font-size:10px'><b style='font-size:10%'>secret</b></p>",
           "<p style='background:url(a;b);display:none'>secret</p>",
           "<svg><style>a>b{}</style></svg><p hidden>secret</p>",
       }) {
    const Message message = html(hiding + "shown");
    EXPECT_EQ(message.text, "shown") << hiding;
    EXPECT_EQ(message.hidden_text, "secret") << hiding;
  }
}

TEST(Html, NeverHidesTextThatAReaderMaySee) {
  expect_shown_after({
      "<div style='font-size:0'><p style='font-size:14px'>",
      "<div style='visibility:hidden'><p style='visibility:visible'>",
      "<div style='font-size:1px;zoom:16'>",
      "<div style='transform:scale(16)'><p style='font-size:1px'>",
      "<div style='scale:16'><p><b style='font-size:1px'>",
      "<p><b style='zoom:16'>a</p><i style='font-size:1px'>",
      "<div style='background:#fff;color:#fff;box-shadow:inset 0 0 0 999px #000'>",
      "<div style='text-shadow:0 0 red'><p style='color:transparent;background:white'>",
      "<p style='color:transparent;background:red;background-clip:text'>",
      "<div style='height:0'>",
      "<div style='height:0;overflow:hidden;padding-bottom:50%'>",
      "<div style='height:0;overflow:hidden'><p style='position:fixed'>",
      "<body bgcolor=black><font color=white>",
      "<div style='background:url(a.png)'><font color=white>",
      "<font color=white><a href=x>",
      "<p hidden>a<p>",
      "<p hidden>a<div>",
      "<ul><li hidden>a<li>",
      "<h1 hidden>a</h2>",
      "<td hidden>",
      "<iframe><div hidden></iframe>",
      "<style>b.a{display:none}</style><p class=a>",
      "<table><td hidden>a</tr>",
      "<div style='font-size:0'><p><b style='font-size:14px'>a</p>",
      "<font color=white><body bgcolor=black>",
      "<a hidden><table><a></table>",
      "<img hidden>",
      "<head hidden>",
      "<table hidden>",
      "<table><tr><td hidden>a<td>",
      "<p style='display:none;display:block'>",
      "<p style='display:none;displ\\61y:block'>",
      "<p style='font-family:&quot;a;display:none;&quot;'>",
      "<p style='' style='display:none'>",
      "<style>@media print{.a{display:none}}</style><p class=a>",
      "<style media=print>.a{display:none}</style><p class=a>",
      "<style>.a{display:none} div>.a{display:block}</style><div><p class=a>",
      "<style>.A{display:none}</style><p class=a>",
      "<style>*{display:block!important}</style><p style='display:none'>",
      "<!-->",
      "<!-- a --!>",
      "<!-- never closed >",
      "<style>",
      "<a href='never closed>",
      "<xmp><!--",
      "<!--[if mso]><div hidden><![endif]-->",
      "<b\n>From ",
  });
  EXPECT_EQ(html("<p hidden>payload</p><style>p{display:block}</style>").text, "payload");
  EXPECT_EQ(html("<!--[if mso]><p>payload</p><![endif]-->").text, "payload");
}

TEST(Html, CssThatABrowserRefusesHidesNothing) {
  expect_shown_after({
      "<p style='opacity:0.'>",
      "<p style='color:rgb(255 255,255)'>",
      "<p style='display:&#1;none'>",
      "<p style='a:[;display:none;]'>",
      "<p style='a:{;display:none;}'>",
      "<p style='display:none;a:url(b\");display:block'>",
      "<p style='display:none;a:(/*\"*/);display:block'>",
      "<p style='display:contents;opacity:0'>",
      "<style>.a, :bogus{display:none}</style><p class=a>",
      "<style>.a,{display:none}</style><p class=a>",
      "<style>.1{display:none}</style><p class=1>",
      "<style>} p{display:none}</style><p>",
      "<style>p{display:none} div{color:red; p{display:block}}</style><div><p>",
      "<style>@namespace url(a); p{display:none}</style><p>",
      "<style>.a{display:none}</style><p class='a&#1;'>",
      "<template><style>p{display:none}</style></template><p>",
      "<math><style>p{display:none}</style></math><p>",
  });
}

TEST(Html, RulesReachElementsThatAreOpenOrImplied) {
  expect_shown_after({
      "<style>body{background:black}</style><font color=white>",
      "<html><style>html{background:black}</style><body><font color=white>",
      "<div class=a><style>.a{background:black}</style><font color=white>",
      "<div id=a hidden><style>#a{display:block}</style>",
      "<style>tbody{background:black}</style><table><tr><td><font color=white>",
      "<table><col style=background:black><tr><td><font color=white>",
  });
}

TEST(Html, ASmallSizeHidesOnlyIfItIsExact) {
  expect_shown_after({
      "<p style='font-size:10%'>",
      "<li style='font-size:14px'><h2><span><h2 style='font-size:10%'>",
      "<!doctype html><p style='font-size:1'>",
      "<html style='font-size:900px'><p style='font-size:.02rem'>",
      "<p style='font-size:90vw'><b style='font-size:2%'>",
      "<p style='font-size:9000px'><b style='font-size:.15%'>",
      "<p style='font-size:1px'><big><big><big><big><big><big>",
  });
}

TEST(Html, SvgHidesNothing) {
  expect_shown_after({"<svg><text style='color:white'>", "<svg><g style='display:none'><p>"});
  for (const std::string page : {"<svg><text><![CDATA[payload]]>", "<svg><style><p>payload</style>",
                                 "<svg><text><script/>payload</script>"}) {
    EXPECT_EQ(html(page).text, "payload") << page;
  }
}

TEST(Html, MisnestedTagsHideNothingThatABrowserShows) {
  expect_shown_after({
      "<div style='visibility:hidden'><p style='visibility:visible'><table></table>",
      "<table><td hidden><col>",
      "<p><b style='font-size:14px'></p><div style='font-size:0'>",
      "<h1 style='font-size:0'><table style='font-size:14px'><caption>",
      "<i style='font-size:1px'><table><h1></tr>",
      "<html style=''><html style='opacity:0'>",
      "<a><svg><a hidden><br>",
      "<form><div style='background:black'><form style='color:white'><p style='background:white'>",
  });
  for (const std::string page :
       {"<b><span hidden><div>payload</b>", "<p><b></p><rt hidden><div>payload<rt></b>",
        "<p><a style='visibility:visible'></p><button style='visibility:hidden'>payload<a>"})
    EXPECT_EQ(html(page).text, "payload") << page;
}

TEST(Html, AStyleSheetEndsWithItsPart) {
  const std::string part = "\n--b\nContent-Type: text/html\n\n";
  EXPECT_EQ(parse_message("Content-Type: multipart/mixed; boundary=b\n" + part +
                          "<style>p{display:none}</style>" + part + "<p>payload")
                .text,
            "payload");
}

TEST(Html, HidesNothingOnceALimitIsHit) {
  std::string deep = "<font color=white>";
  std::string wide = "<font color=white><p";
  std::string restyled = "<font color=white a=" + std::string(1000, 'a') + ">";
  for (int i = 0; i < 5000; ++i) {
    restyled += "<style></style>";
    deep += "<b>";
    wide += " a" + std::to_string(i);
  }
  for (const std::string& flood : {deep + "<p", wide, restyled + "<p"}) {
    const Message message = html(flood + " style='color:red'>payload");
    EXPECT_EQ(message.text, "payload");
    EXPECT_TRUE(message.has(Defect::too_much_markup));
  }
}

TEST(Html, ListsLinksWithTheirText) {
  EXPECT_THAT(html("<a href='http://a.test/?x&amp;y&copy=1'>my <b>bank</b></a><img src=cid:1 alt=logo><form "
                   "action=//b.test>")
                  .links,
              ElementsAre(Link{Link::Kind::anchor, "http://a.test/?x&y&copy=1", "a.test", "my bank"},
                          Link{Link::Kind::image, "cid:1"}, Link{Link::Kind::form, "//b.test", "b.test"}));
}

TEST(Html, ListsMarkupOnce) {
  EXPECT_EQ(html("<FONT Size=+2 color=red>a</font><font size=5>b</font><p style='font-size:9pt'>c").markup,
            (Markup{{"font.size", "font.color", "p.style"}, {24, 12}, {0xFF0000}}));
}

TEST(Html, TextThatOnlySomeClientsShowComesLast) {
  for (const std::string doubtful : {
           "<!--[if IE]>last<![endif]-->",
           "<!--[if mso]><noscript><xml><o:Dpi>96</o:Dpi></xml></noscript><p>last</p><![endif]-->",
           "<div style='position:absolute;top:0;left:-9999px'><p>last</p></div>",
           "<input type=hidden value=token><input type=button value=last>",
       }) {
    EXPECT_EQ(html(doubtful + "first").text, "first\nlast") << doubtful;
  }
  EXPECT_EQ(html("a<!--[if mso]><a href=//b.test>go</a><![endif]-->").links.at(0).text, "go");
}

TEST(Html, KeepsTheDescriptionsOfImagesAsOtherText) {
  const Message message = html("<img alt='big &amp; cheap'><img alt=pills>");
  EXPECT_EQ(message.text, "");
  EXPECT_EQ(message.other_text, "big & cheap pills");
}

}  // namespace
}  // namespace thresher
