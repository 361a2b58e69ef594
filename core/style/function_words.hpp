#pragma once

#include <string_view>

namespace thresher {

/// The words that English needs on any topic, in lower case and separated by spaces.
inline constexpr std::string_view kEnglishFunctionWords =
    // Articles, determiners and quantifiers.
    "a an the this that these those each every either neither some any no all both half several many much "
    "more most few fewer less least little enough such other others another same own "
    // Pronouns.
    "i me my mine myself you your yours yourself he him his himself she her hers herself it its itself we "
    "us our ours ourselves they them their theirs themselves one who whom whose which what whatever "
    "whichever whoever someone somebody something anyone anybody anything everyone everybody everything "
    "none nobody nothing "
    // Prepositions.
    "about above across after against along amid among amongst around at before behind below beneath "
    "beside besides between beyond by despite down during except for from in inside into like near of off "
    "on onto out outside over past per since through throughout till to toward towards under unlike until "
    "up upon via with within without "
    // Conjunctions.
    "and but or nor so yet although though as because if unless whereas whether while whilst than when "
    "whenever where wherever how why once "
    // Auxiliaries and modals.
    "am is are was were be been being have has had having do does did done get got can cannot could may "
    "might must shall should will would ought "
    // Their contractions.
    "i'm i've i'd i'll you're you've you'd you'll he's she's it's we're we've we'd we'll they're they've "
    "they'd they'll that's there's here's what's let's isn't aren't wasn't weren't haven't hasn't hadn't "
    "don't doesn't didn't can't couldn't won't wouldn't shouldn't "
    // Adverbs that link, grade or place.
    "not also too very quite rather just only even still already again almost always never ever often "
    "sometimes usually now then here there thus hence therefore however moreover furthermore nevertheless "
    "otherwise instead indeed perhaps maybe probably really actually anyway else well pretty "
    // Particles.
    "yes yeah ok okay oh please thanks etc";

}  // namespace thresher
