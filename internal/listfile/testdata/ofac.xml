<?xml version="1.0" standalone="yes"?>
<sdnList xmlns="https://sanctionslistservice.ofac.treas.gov/api/PublicationPreview/exports/XML">
  <publshInformation><Publish_Date>01/02/2026</Publish_Date><Record_Count>2</Record_Count></publshInformation>
  <sdnEntry>
    <uid>1</uid><firstName>Casimir</firstName><lastName>DROZDHENKO</lastName><sdnType>Individual</sdnType>
    <programList><program>EXAMPLE</program></programList>
    <idList>
      <id><uid>8</uid><idType>Passport</idType><idNumber>P 182000</idNumber><idCountry>Belarus</idCountry></id>
      <id><uid>9</uid><idType>Secondary sanctions risk:</idType><idNumber>See Section 11 of Executive Order 14024.</idNumber></id>
    </idList>
    <akaList>
      <aka><uid>6</uid><category>strong</category><lastName>DROZD</lastName><firstName>Kazimir</firstName></aka>
      <aka><uid>7</uid><category>weak</category><lastName>THE OWL</lastName></aka>
    </akaList>
    <dateOfBirthList><dateOfBirthItem><dateOfBirth>20 Nov 1975</dateOfBirth></dateOfBirthItem></dateOfBirthList>
  </sdnEntry>
  <sdnEntry>
    <uid>2</uid><lastName>ZEPHYR BANK</lastName><sdnType>Entity</sdnType>
    <idList><id><idType>SWIFT/BIC</idType><idNumber>ZEPHAEAD</idNumber></id></idList>
    <addressList><address><country>United Arab Emirates</country></address></addressList>
  </sdnEntry>
</sdnList>
