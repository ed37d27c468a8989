/* With net.mode = hosts the relay goes through the caller's proxy, and the program gets none of
 * these. */
#ifndef POSTERN_POLICY_PROXY_VARIABLES_H
#define POSTERN_POLICY_PROXY_VARIABLES_H

static const char proxy_variables[][12] = {"HTTPS_PROXY", "HTTP_PROXY", "NO_PROXY",  "https_proxy",
                                           "http_proxy",  "no_proxy",   "ALL_PROXY", "all_proxy"};

#endif
