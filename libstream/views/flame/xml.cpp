#include "views/flame/xml.h"

#include "base/text.h"

namespace perfpipe::flame {

std::string xml_text(Bytes bytes) {
  const std::string text = printable(bytes);
  std::string xml;
  for (const char c : text) {
    switch (c) {
      case '&': xml += "&amp;"; break;
      case '<': xml += "&lt;"; break;
      case '>': xml += "&gt;"; break;
      case '"': xml += "&quot;"; break;
      default: xml += c;
    }
    // U+FFFE and U+FFFF are good UTF-8, but XML forbids them.
    if (c == '\xbe' && xml.ends_with("\xef\xbf\xbe")) xml.replace(xml.size() - 3, 3, "\\ufffe");
    if (c == '\xbf' && xml.ends_with("\xef\xbf\xbf")) xml.replace(xml.size() - 3, 3, "\\uffff");
  }
  return xml;
}

}  // namespace perfpipe::flame
