/* Lists a zone's changes of offset, so that C can search them without calling back. */
#include "glue/cctz.h"

#include <cctz/time_zone.h>
#include <cstdlib>
#include <sys/stat.h>

namespace
{

/* cctz remembers each name that it is asked for, so those without a file are kept from it. */
bool has_file(const std::string &region)
{
    const char *folder = std::getenv("TZDIR");
    std::string path =
        std::string(folder && *folder ? folder : "/usr/share/zoneinfo") + '/' + region;
    struct stat status;
    return stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
}

int list_spans(const cctz::time_zone &zone, zone_span *spans, int capacity)
{
    auto at = cctz::convert(cctz::civil_second(0, 1, 1), cctz::utc_time_zone());
    for (int count = 0;; count++) {
        if (count < capacity) {
            auto found = zone.lookup(at);
            spans[count] = {count ? at.time_since_epoch().count() * 1000 : INT64_MIN,
                            found.offset * INT64_C(1000), found.abbr};
        }
        cctz::time_zone::civil_transition change;
        if (!zone.next_transition(at, &change)) return count + 1;
        auto next = zone.lookup(change.to).trans;
        if (next <= at) return count + 1;
        at = next;
    }
}

} // namespace

int cctz_list_spans(const char *region, zone_span *spans, int capacity)
{
    try {
        if (!region) return list_spans(cctz::local_time_zone(), spans, capacity);
        cctz::time_zone zone;
        if (!has_file(region) || !cctz::load_time_zone(region, &zone)) return CCTZ_UNKNOWN_ZONE;
        return list_spans(zone, spans, capacity);
    } catch (...) {
        return CCTZ_NO_MEMORY;
    }
}
