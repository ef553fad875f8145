#include "tests/support/certificates.h"

#include "tests/support/process.h"

namespace surefoot::testing {

Certificate MakeCertificate(const ScratchFolder& folder, const std::string& name) {
  Certificate made{folder / (name + ".crt"), folder / (name + ".key")};
  Process({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1",
           "-nodes", "-subj", "/CN=" + name, "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost",
           "-out", made.certificate, "-keyout", made.key})
      .Wait();
  return made;
}

}  // namespace surefoot::testing
